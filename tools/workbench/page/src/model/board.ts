// The parts of the text as they stand on the canvas.

import {
  own,
  type Cell,
  type ElementInfo,
  type PartSymbol,
  type Pin,
  type Place,
  type Sketch,
  type Stroke,
} from "../api";
import { parsed } from "../state";
import { isPart, valueOf, wordsOf, type Element } from "../text/parse";
import { infoFor } from "./catalogue";
import { oriented, plus, readPlace } from "./geometry";

export interface Part {
  name: string;
  element: Element;
  info: ElementInfo | undefined;
  /** None for a vertex of a bond graph. */
  symbol: PartSymbol | undefined;
  /** One for each terminal. Ground is "0", and one that the text leaves out is "". */
  nodes: string[];
  place: Place;
}

export interface Bond {
  element: Element;
  from: string;
  to: string;
  stroke: Stroke | null;
}

export interface Board {
  parts: Part[];
  bonds: Bond[];
}

/** A pin where it is on the board. */
export interface Contact extends Pin {
  part: string;
  node: string;
}

export function nodeKey(written: string, root: Element) {
  if (/^(gnd|ground)$/i.test(written)) return "0";
  return valueOf(root, "case").toLowerCase() === "ignore" ? written.toLowerCase() : written;
}

export const infoOf = (element: Element) => infoFor(element.tag, valueOf(element, "of"));

/** With the last one that galvo lets a netlist leave out. */
export function nodesOf(element: Element, root: Element) {
  const nodes = wordsOf(valueOf(element, "nodes")).map((node) => nodeKey(node, root));
  const info = infoOf(element);
  if (info?.kind !== "part" || nodes.length === 0 || nodes.length + 1 !== info.terminals.length) return nodes;
  return info.completion === "ground first"
    ? ["0", ...nodes]
    : [...nodes, info.completion === "ground last" ? "0" : nodes.at(-1)!];
}

export const bondsIn = (root: Element) => root.children.filter((each) => each.tag === "bond");

/** A part's own place comes before the sketch's, which may be of an earlier text. */
export function readBoard(root: Element, sketch: Sketch | null, sketched: Element | null): Board {
  const parts = new Map<string, Part>();
  for (const element of root.children.filter(isPart)) {
    const { name } = element;
    const info = infoOf(element);
    const symbol = (element.tag === "instance" ? own(sketch?.boxes, name) : undefined) ?? info?.symbol ?? undefined;
    const place = readPlace(valueOf(element, "draw-at")) ?? own(sketch?.places, name);
    const drawn = root.tag === "bondgraph" ? info?.kind === "graph" || element.tag === "instance" : symbol;
    if (!drawn || !place || parts.has(name)) continue;
    const nodes = nodesOf(element, root);
    for (const { terminal } of symbol?.pins ?? []) while (nodes.length <= terminal) nodes.push("");
    parts.set(name, { name, element, info, symbol, nodes, place });
  }
  const ends = (bond: Element) => `${valueOf(bond, "from")} ${valueOf(bond, "to")}`;
  const earlier = sketched ? bondsIn(sketched).map(ends) : [];
  const bonds = bondsIn(root).map((element, k) => ({
    element,
    from: valueOf(element, "from"),
    to: valueOf(element, "to"),
    stroke: sketch?.strokes[earlier[k] === ends(element) ? k : earlier.indexOf(ends(element))] ?? null,
  }));
  return { parts: [...parts.values()], bonds };
}

export function contactsOf({ name, symbol, nodes, place }: Omit<Part, "element" | "info">): Contact[] {
  return (symbol?.pins ?? []).map((pin) => ({
    ...pin,
    at: plus(place.at, oriented(pin.at, place)),
    way: oriented(pin.way, place),
    part: name,
    node: nodes[pin.terminal] ?? "",
  }));
}

/** "R: load", or "1". */
export function vertexLabel({ element, info }: Part) {
  if (element.tag === "junction") return valueOf(element, "type");
  const kind = element.tag === "instance" ? valueOf(element, "of") : (element.tag.length === 3 ? "M" : "") + info?.tag;
  return `${kind}: ${brief(element.name, 16)}`;
}

export const brief = (words: string, most: number) => (words.length > most ? `${words.slice(0, most - 1)}…` : words);

/** How far its body reaches from its centre, in squares. */
export function reachOf(part: Part): Cell {
  const { symbol, place } = part;
  if (symbol) return place.turns % 2 === 0 ? symbol.half : { x: symbol.half.y, y: symbol.half.x };
  if (part.element.tag === "junction") return { x: 0.6, y: 0.6 };
  return { x: 0.2 + Math.max(0.21 * vertexLabel(part).length, 0.16 * caption(part).length), y: 1 };
}

/** What is written under its name: the attribute that defines it. */
export function caption({ element, info }: Part) {
  if (element.tag === "instance") return parsed.peek().kind === "bondgraph" ? "" : valueOf(element, "of");
  const defining =
    [...element.attributes].find(([key]) => key === "value") ??
    [...element.attributes].find(([key]) => !/^(name|nodes|draw-at|type|domains?|heat)$/i.test(key));
  if (!defining || element.tag === "junction") return "";
  const [key, { value }] = defining;
  const isMain = key === "value" || info?.attributes.some((each) => each.name === key && each.needed);
  const neat = value
    .replace(/Ohms?\b/g, "Ω")
    .replace(/(\d ?)u(?=[A-Zms])/g, "$1µ")
    .replace(/\s*\*\s*/g, "·")
    .replace(/\^2\b/g, "²")
    .replace(/\^3\b/g, "³");
  return brief(isMain ? neat : `${key} = ${neat}`, 20);
}

/** The vertex that a bond's end is on. "S1.in" is on the instance S1. */
export const vertexAt = (board: Board, end: string) =>
  board.parts.find((part) => part.name === end) ?? board.parts.find((part) => end.startsWith(`${part.name}.`));
