// What the canvas does to the text. Each is one step of the history.

import { signal } from "@preact/signals";
import type { Cell, ElementInfo, Place } from "../api";
import { selected } from "../state";
import { edit, type Attributes, type Edit } from "../text/edit";
import { inScope, valueOf, wordsOf, type Element } from "../text/parse";
import { bondsIn, contactsOf, nodesOf, vertexAt, type Contact, type Part } from "./board";
import type { Offer } from "./catalogue";
import { distanceToPath, minus, oriented, plus, same, snapped, times, writePlace } from "./geometry";
import { board, elementNamed, nets, showsPicture } from "./live";
import { mapArguments, mergeNodes, nameMaker, namesReadBy, nodesIn } from "./names";

export type Terminal = Pick<Contact, "part" | "terminal">;

/** What is selected in place of parts: the wire or the ground of one terminal, or a bond by its number. */
export const picked = signal<Terminal | { bond: number } | null>(null);

export function select(names: string[], other: typeof picked.value = null) {
  selected.value = names;
  picked.value = other;
}

const selectedParts = () => board.value.parts.filter((part) => selected.value.includes(part.name));

/** An edit of the drawing writes down where each part is, so that the others stay where they are. */
export function redraw(make: (edit: Edit) => void) {
  edit((own) => {
    for (const { element, place } of showsPicture.value ? [] : board.value.parts) {
      if (!valueOf(element, "draw-at")) own.set(element, "draw-at", writePlace(place));
    }
    make(own);
  });
}

/** Strokes that the file gives would no longer fit, and galvo needs none. */
export function dropStrokes(own: Edit) {
  for (const bond of bondsIn(own.root)) own.set(bond, "stroke", null);
}

const isLoose = (node: string) => node !== "0" && (nets.value.find((net) => net.node === node)?.loose ?? true);

/** A pin that is put down on another is joined to it, if either is loose. So is a loose one on a wire. */
function joinTouching(own: Edit, moved: Contact[]) {
  const names = new Set(moved.map((each) => each.part));
  const still = board.value.parts.filter((part) => !names.has(part.name)).flatMap(contactsOf);
  const merged = new Map<string, string>();
  const now = (node: string): string => (merged.has(node) ? now(merged.get(node)!) : node);
  const joined = new Set<string>();
  for (const { at, node, part } of moved) {
    const pin = still.find((other) => same(other.at, at) && (isLoose(node) || isLoose(other.node)));
    const wired = isLoose(node)
      ? nets.value.find((net) => net.wires.some(({ corners }) => distanceToPath(at, corners) === 0))
      : undefined;
    const other = pin?.node ?? wired?.node;
    // A part that lies along a wire is not shorted by it.
    if (!node || !other || joined.has(`${part} ${other}`)) continue;
    joined.add(`${part} ${other}`);
    const pair = [now(node), now(other)] as const;
    const kept = mergeNodes(own, ...pair);
    for (const each of pair) if (each !== kept) merged.set(each, kept);
  }
}

/** With no place, it is only added to the text. */
export function addPart({ tag, info, letter, attributes }: Offer, place?: Place) {
  redraw((own) => {
    const fresh = nameMaker(own.root);
    const name = fresh(letter);
    const symbol = info.symbol ?? undefined;
    const nodes = [...new Set(symbol?.pins.map((pin) => pin.terminal))].map((k) =>
      startsGrounded(info, k) || isFirstReturn(info, k) ? "0" : fresh("n"),
    );
    const included = own.root.children.some(
      (each) => each.tag === "include" && wordsOf(valueOf(each, "library")).includes(info.tag),
    );
    if (info.kind === "subcircuit" && !included) own.add("include", { library: info.tag });
    own.add(tag, {
      name,
      ...(nodes.length > 0 && { nodes: nodes.join(" ") }),
      ...attributes,
      ...(place && { "draw-at": writePlace(place) }),
    });
    if (place) joinTouching(own, contactsOf({ name, symbol, nodes, place }));
    select([name]);
  });
}

/** These terminals are nearly always on node 0. */
const startsGrounded = ({ tag, terminals }: ElementInfo, terminal: number) =>
  terminals[terminal]?.name === "frame" ||
  (terminal === 0 && /^(force|torque|heat)-source$/.test(tag)) ||
  (terminal % 2 === 1 && /^(motion-source|temperature-source|heat-capacity|tank|gear|lever|rack)$/.test(tag));

/** The return of a source is, while nothing of its domain is. */
function isFirstReturn({ tag, terminals, completion }: ElementInfo, terminal: number) {
  const domain = terminals[0]?.domains[0];
  const grounds = ({ nodes, info }: Part) =>
    nodes.some((node, k) => node === "0" && info?.terminals[k]?.domains[0] === domain);
  return (
    tag.endsWith("-source") && terminal === (completion === "ground first" ? 0 : 1) && !board.value.parts.some(grounds)
  );
}

function movePartsTo(placeOf: (part: Part) => Place, joining = false) {
  const parts = selectedParts().map((part) => ({ ...part, place: placeOf(part) }));
  if (parts.length === 0 || showsPicture.value) return;
  redraw((own) => {
    for (const { element, place } of parts) own.set(element, "draw-at", writePlace(place));
    if (joining) joinTouching(own, parts.flatMap(contactsOf));
  });
}

export const moveSelected = (by: Cell, joining: boolean) =>
  movePartsTo(({ place }) => ({ ...place, at: plus(place.at, by) }), joining);

/** A quarter turn clockwise, or a flip from left to right as it is seen, about a centre. */
export function reoriented({ at, turns, flipped }: Place, how: "turn" | "flip", centre = at): Place {
  const change = { at, turns: how === "turn" ? 1 : 0, flipped: how === "flip" };
  const moved = plus(centre, oriented(minus(at, centre), change));
  return how === "turn"
    ? { at: moved, turns: (turns + 1) % 4, flipped }
    : { at: moved, turns: (4 - turns) % 4, flipped: !flipped };
}

export function reorientSelected(how: "turn" | "flip") {
  const parts = selectedParts();
  const centre = snapped(times(1 / parts.length, parts.map((part) => part.place.at).reduce(plus, { x: 0, y: 0 })));
  const vertexOnly = (part: Part, place: Place) => (part.symbol ? place : { ...part.place, at: place.at });
  movePartsTo((part) => vertexOnly(part, reoriented(part.place, how, centre)));
}

/** Moves one terminal to a node, or to a new one of its own. Gives that node. */
function setNode(own: Edit, { part, terminal }: Terminal, node?: string) {
  const element = elementNamed(part)!;
  const fresh = nameMaker(own.root);
  const nodes =
    own.get(element, "nodes") === valueOf(element, "nodes")
      ? nodesOf(element, own.root)
      : wordsOf(own.get(element, "nodes"));
  while (nodes.length <= terminal) nodes.push(fresh("n"));
  nodes[terminal] = node ?? fresh("n");
  own.set(element, "nodes", nodes.join(" "));
  return nodes[terminal];
}

export const moveTerminal = (terminal: Terminal, node: string) =>
  redraw((own) => void setNode(own, terminal, node || undefined));

/** Joins the node of a pin to another. A wire from a grounded pin takes that pin off ground, unless it goes to a loose one. */
export function connect(from: Terminal & { node: string }, to: Terminal & { node: string }) {
  redraw((own) => {
    if (!to.node) return void setNode(own, to, from.node || setNode(own, from));
    if (!from.node || (from.node === "0" && !isLoose(to.node))) return void setNode(own, from, to.node);
    mergeNodes(own, from.node, to.node);
  });
}

export const ground = (at: Terminal & { node: string }) =>
  redraw((own) => void (at.node ? mergeNodes(own, at.node, "0") : setNode(own, at, "0")));

/** Their bonds go too, and the probes of what is gone. */
function removeParts(own: Edit, gone: Element[]) {
  const kept = inScope(own.root).filter((each) => !gone.includes(each));
  const left = new Set(
    kept.flatMap((each) => [...nodesIn(each), ...(each.tag === "probe" || each.tag === "param" ? [] : [each.name])]),
  );
  const lost = gone.flatMap((each) => [each.name, ...nodesIn(each)]).filter((name) => !left.has(name) && name !== "0");
  const isLost = (name: string) => lost.some((each) => name === each || name.startsWith(`${each}.`));
  for (const each of own.root.children) {
    const reads =
      each.tag === "probe"
        ? namesReadBy(valueOf(each, "value"))
        : each.tag === "bond"
          ? [valueOf(each, "from"), valueOf(each, "to")]
          : [];
    if (gone.includes(each) || reads.some(isLost)) own.remove(each);
  }
}

export function deleteSelected() {
  const other = picked.value;
  const gone = selected.value.flatMap((name) => elementNamed(name) ?? []);
  if (!other && gone.length === 0) return;
  redraw((own) => {
    dropStrokes(own);
    if (gone.length > 0 || !other) removeParts(own, gone);
    else if ("bond" in other)
      bondsIn(own.root)
        .slice(other.bond, other.bond + 1)
        .forEach((bond) => own.remove(bond));
    else if (elementNamed(other.part)) setNode(own, other);
  });
  select([]);
}

interface Copy {
  kind: string;
  parts: { tag: string; attributes: Attributes; place: Place }[];
  bonds: Attributes[];
  pasted: number;
}
let clipboard: Copy | null = null;

const attributesOf = (element: Element): Attributes =>
  Object.fromEntries(
    [...element.attributes].map(([key, { value }]) => [key.toLowerCase() === "name" ? "name" : key, value]),
  );

export function copySelected() {
  const parts = selectedParts();
  const inside = (end: string) => parts.includes(vertexAt(board.value, end)!);
  if (parts.length === 0) return;
  clipboard = {
    kind: parts[0]!.symbol ? "netlist" : "bondgraph",
    parts: parts.map(({ element, info, place }) => ({
      tag: info && info.kind !== "subcircuit" ? info.tag : element.tag,
      attributes: attributesOf(element),
      place,
    })),
    bonds: board.value.bonds.filter(({ from, to }) => inside(from) && inside(to)).map(({ from, to }) => ({ from, to })),
    pasted: 0,
  };
}

/** The copies are joined to each other and to ground as the originals are, and to nothing else. They go below those. */
export function paste() {
  const copy = clipboard;
  if (!copy) return;
  const levels = copy.parts.map(({ place }) => place.at.y);
  const by = { x: 0, y: ++copy.pasted * (Math.max(...levels) - Math.min(...levels) + 6) };
  redraw((own) => {
    if (own.root.tag !== copy.kind) return;
    const fresh = nameMaker(own.root);
    const names = new Map(
      copy.parts.map(({ attributes: { name = "" } }) => [name, fresh(name.replace(/\d+$/, "") || "X")]),
    );
    const nodes = new Map(
      copy.parts.flatMap(({ attributes }) => wordsOf(attributes.nodes ?? "")).map((node) => [node, ""]),
    );
    for (const node of nodes.keys()) nodes.set(node, /^(0|gnd|ground)$/i.test(node) ? node : fresh("n"));
    const renamed = (key: string, value: string) => {
      const list = key === "nodes" || key === "heat" ? nodes : key === "inductors" ? names : null;
      return list
        ? value.replace(/[^\s,]+/g, (word) => list.get(word) ?? word)
        : mapArguments(value, (word) => (word === "t" ? word : (nodes.get(word) ?? names.get(word) ?? word)));
    };
    for (const { tag, attributes, place } of copy.parts) {
      const values = Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, renamed(key, value)]));
      own.add(tag, {
        ...values,
        name: names.get(attributes.name ?? "")!,
        "draw-at": writePlace({ ...place, at: plus(place.at, by) }),
      });
    }
    const end = (old = "") => names.get(old) ?? old.replace(/^[^.]+/, (name) => names.get(name) ?? name);
    for (const { from, to } of copy.bonds) own.add("bond", { from: end(from), to: end(to) });
    if (copy.bonds.length > 0) dropStrokes(own);
    select([...names.values()]);
  });
}
