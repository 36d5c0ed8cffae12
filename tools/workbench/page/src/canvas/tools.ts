// What the pointer is doing on the canvas, and which piece of the board is in view.

import { computed, signal } from "@preact/signals";
import type { Cell, Place } from "../api";
import { addPart, select } from "../model/actions";
import { reachOf, type Contact, type Part } from "../model/board";
import type { Offer } from "../model/catalogue";
import { minus, plus, same, snapped, square, times, upright } from "../model/geometry";
import { board, showsPicture } from "../model/live";
import { selected } from "../state";

export type Tool = "select" | "wire" | "ground" | "probe";
export const tool = signal<Tool>("select");

/** A part from the palette, which follows the pointer until it is put down. */
export const held = signal<{ offer: Offer; place: Place; seen: boolean } | null>(null);

export type Gesture =
  | { kind: "pan"; grip: Cell }
  | { kind: "box"; from: Cell; to: Cell }
  | { kind: "move"; from: Cell; by: Cell; part: string }
  | { kind: "wire"; from: Contact; to: Cell }
  | { kind: "bond"; from: Part; to: Cell };
export const gesture = signal<Gesture | null>(null);

export function choose(next: Tool) {
  tool.value = next;
  held.value = gesture.value = null;
}

/** How far the selection has been dragged. The text changes only when that ends. */
export const dragged = computed(() => {
  const now = gesture.value;
  return now?.kind === "move" && !same(now.by, { x: 0, y: 0 }) ? now.by : null;
});

/** The point of the board that is in the middle of the canvas, and the pixels of the screen to one of the drawing. */
export const viewport = signal({ centre: { x: 0, y: 0 }, scale: 1 });
export const canvasSize = signal({ x: 600, y: 400 });
/** Until the user takes the view in hand, it keeps the whole board in sight. */
export const fitting = signal(true);

export function zoom(factor: number, about = viewport.value.centre) {
  const { centre, scale } = viewport.value;
  const next = Math.min(Math.max(scale * factor, 0.05), 4);
  viewport.value = { centre: plus(about, times(scale / next, minus(centre, about))), scale: next };
  fitting.value = false;
}

export function fit() {
  const parts = board.peek().parts;
  // This leaves room for the pins and the label.
  const corners = parts.flatMap((part) => [
    plus(part.place.at, plus(reachOf(part), { x: 4, y: 2.5 })),
    minus(part.place.at, plus(reachOf(part), { x: 2.5, y: 3 })),
  ]);
  const extreme = (pick: typeof Math.min) => ({
    x: pick(...corners.map((each) => each.x)),
    y: pick(...corners.map((each) => each.y)),
  });
  const [low, high, size] = [extreme(Math.min), extreme(Math.max), canvasSize.peek()];
  const scale = Math.min(1.15, size.x / square / (high.x - low.x), size.y / square / (high.y - low.y));
  const fitted =
    parts.length > 0 ? { centre: times(0.5, plus(low, high)), scale } : { centre: { x: 0, y: 0 }, scale: 1 };
  if (JSON.stringify(fitted) !== JSON.stringify(viewport.peek())) viewport.value = fitted;
}

/** Fits the view if any of the selection is out of sight. */
export function reveal() {
  const { centre, scale } = viewport.value;
  const half = minus(times(0.5 / square / scale, canvasSize.value), { x: 2, y: 2 });
  const hidden = ({ name, place }: Part) =>
    selected.value.includes(name) &&
    (Math.abs(place.at.x - centre.x) > half.x || Math.abs(place.at.y - centre.y) > half.y);
  if (board.value.parts.some(hidden)) fit();
}

export const focusCanvas = () => document.querySelector<HTMLElement>(".surface")?.focus({ preventScroll: true });

/** With no pointer to say where: to the right of the selection, or of the last part, clear of all others. */
export function placeAtOnce(offer: Offer) {
  choose("select");
  if (showsPicture.value || (offer.info.kind === "part" && !offer.info.symbol)) return addPart(offer);
  const { parts } = board.value;
  const last = parts.findLast((part) => selected.value.includes(part.name)) ?? parts.at(-1);
  const room = (part: Part) => Math.ceil(reachOf(part).x) + (offer.info.symbol?.half.x ?? 1) + 4;
  let at = last?.place.at ?? snapped(viewport.value.centre);
  while (parts.some((part) => Math.abs(part.place.at.x - at.x) < room(part) && Math.abs(part.place.at.y - at.y) < 4))
    at = plus(at, { x: 1, y: 0 });
  addPart(offer, upright(at));
  reveal();
}

export function pickUp(offer: Offer) {
  if (showsPicture.value || (offer.info.kind === "part" && !offer.info.symbol)) return placeAtOnce(offer);
  choose("select");
  select([]);
  held.value = { offer, place: upright({ x: 0, y: 0 }), seen: false };
}
