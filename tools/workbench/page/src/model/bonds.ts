// Drawing and turning the bonds of a graph.

import { parsed } from "../state";
import { valueOf, wordsOf } from "../text/parse";
import { dropStrokes, redraw } from "./actions";
import { bondsIn, type Part } from "./board";
import { board } from "./live";

/** What a bond may end on: the vertex, or each port of an instance. */
export function endsOf({ name, element }: Part) {
  if (element.tag !== "instance") return [name];
  const subcircuit = parsed.value.root?.children.find(
    (each) => each.tag === "subcircuit" && each.name === valueOf(element, "of"),
  );
  return wordsOf(subcircuit ? valueOf(subcircuit, "ports") : "").map((port) => `${name}.${port}`);
}

/** 1 if power must leave it by a new bond, -1 if it must enter, and 0 if either will do. */
function sense(end: string) {
  const { parts, bonds } = board.value;
  const tag = parts.find((part) => part.name === end)?.info?.tag ?? "";
  if (/^S[ef]$/.test(tag)) return 1;
  if (/^[RCI]$/.test(tag)) return -1;
  if (!/^(TF|GY)$/.test(tag)) return 0;
  return bonds.filter((bond) => bond.to === end).length - bonds.filter((bond) => bond.from === end).length;
}

/** It is turned round if it would point into a source, or out of a store. */
export function addBond(first: string, second: string) {
  const [from, to] = sense(first) < sense(second) ? [second, first] : [first, second];
  redraw((own) => {
    dropStrokes(own);
    own.add("bond", { from, to });
  });
}

/** To the first port of an instance that has no bond yet. */
export function bondParts(from: Part, to: Part) {
  const isFree = (end: string) => board.value.bonds.every((bond) => bond.from !== end && bond.to !== end);
  const [tail, head] = [endsOf(from).toReversed(), endsOf(to)].map((ends) => ends.find(isFree) ?? ends[0]);
  if (tail && head && from.name !== to.name) addBond(tail, head);
}

export function reverseBond(number: number) {
  redraw((own) => {
    const bond = bondsIn(own.root)[number];
    if (!bond) return;
    dropStrokes(own);
    own.set(bond, "from", valueOf(bond, "to"));
    own.set(bond, "to", valueOf(bond, "from"));
  });
}
