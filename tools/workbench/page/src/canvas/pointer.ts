// The mouse, a pen or a finger on the canvas. A wire may be dragged, or drawn with two clicks.

import { signal } from "@preact/signals";
import type { Cell } from "../api";
import { addPart, connect, ground, moveSelected, select } from "../model/actions";
import { contactsOf, reachOf, vertexAt, type Contact, type Part } from "../model/board";
import { bondParts } from "../model/bonds";
import {
  distance,
  distanceToPath,
  groundWay,
  least,
  minus,
  plus,
  same,
  snapped,
  square,
  times,
} from "../model/geometry";
import { board, nets } from "../model/live";
import { probesOfNode, probesOfPart, toggleProbe } from "../model/probes";
import { parsed, pointed, selected } from "../state";
import { canvasSize, choose, fitting, gesture, held, tool, viewport, zoom } from "./tools";

type Hit =
  | { on: "pin" | "wire" | "ground"; contact: Contact; at: Cell }
  | { on: "part" | "rim"; part: Part }
  | { on: "bond"; bond: number };

export const hovered = signal<Hit | null>(null);

/** How near counts as on, in squares. A finger needs more. */
let tolerance = 0.45;

function outside(part: Part, point: Cell) {
  const [off, reach] = [minus(point, part.place.at), reachOf(part)];
  return Math.max(Math.abs(off.x) - reach.x, Math.abs(off.y) - reach.y);
}

function hitInGraph(point: Cell): Hit | null {
  const part = least(board.value.parts, (each) => outside(each, point));
  if (part && outside(part, point) < 0.7) return { on: outside(part, point) > 0 ? "rim" : "part", part };
  const bond = board.value.bonds.findIndex(({ from, to }) => {
    const ends = [from, to].flatMap((end) => vertexAt(board.value, end)?.place.at ?? []);
    return distanceToPath(point, ends) < tolerance;
  });
  return bond < 0 ? null : { on: "bond", bond };
}

function hitAt(point: Cell): Hit | null {
  if (parsed.value.kind === "bondgraph") return hitInGraph(point);
  const near = board.value.parts.filter((part) => outside(part, point) < 3);
  const contacts = near.flatMap(contactsOf);
  const pin = least(contacts, ({ at }) => distance(at, point));
  if (pin && distance(pin.at, point) < tolerance) return { on: "pin", contact: pin, at: pin.at };
  const part = near.findLast((each) => outside(each, point) < 0.1);
  if (part) return { on: "part", part };
  const earthed = contacts.find(
    (each) => each.node === "0" && distance(plus(each.at, times(0.6, groundWay(each))), point) < 0.7,
  );
  if (earthed) return { on: "ground", contact: earthed, at: earthed.at };
  for (const { wires, contacts: own } of nets.value) {
    const wire = wires.find(({ corners }) => distanceToPath(point, corners) < tolerance);
    const contact = wire && own.find((each) => each.part === wire.part && each.terminal === wire.terminal);
    if (contact) return { on: "wire", contact, at: snapped(point) };
  }
  return null;
}

/** A wire that ends on a part's body ends on its nearest pin. */
function contactAt(point: Cell, hit: Hit | null) {
  if (hit && "contact" in hit) return hit.contact;
  return hit?.on === "part" ? least(contactsOf(hit.part), ({ at }) => distance(at, point)) : undefined;
}

function onScreen(event: MouseEvent) {
  const box = (event.currentTarget as HTMLElement).getBoundingClientRect();
  return minus({ x: event.clientX - box.left, y: event.clientY - box.top }, times(0.5, canvasSize.value));
}

const onBoard = (event: MouseEvent) =>
  plus(viewport.value.centre, times(1 / square / viewport.value.scale, onScreen(event)));

function probe(hit: Hit | null) {
  const [first] =
    hit && "contact" in hit
      ? probesOfNode(hit.contact.node)
      : hit && "part" in hit
        ? probesOfPart(hit.part.element)
        : [];
  if (first) toggleProbe(first.formula);
}

function grip(part: Part, point: Cell, adding: boolean) {
  const chosen = selected.value.includes(part.name);
  if (adding)
    return select(chosen ? selected.value.filter((name) => name !== part.name) : [...selected.value, part.name]);
  if (!chosen) select([part.name]);
  gesture.value = { kind: "move", from: point, by: { x: 0, y: 0 }, part: part.name };
}

/** Where the pointer went down, on the screen and on the board; and what it was on. */
let press: { screen: Cell; hit: Hit | null; continues: boolean } | null = null;
const fingers = new Map<number, Cell>();

export function onPointerDown(event: PointerEvent) {
  if (event.button === 2) return choose("select");
  tolerance = Math.min(0.9, (event.pointerType === "touch" ? 0.8 : 0.45) / Math.min(viewport.value.scale, 1));
  (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
  // A field that is being typed in takes effect before the selection changes.
  (event.currentTarget as HTMLElement).focus({ preventScroll: true });
  fingers.set(event.pointerId, onScreen(event));
  fitting.value = false;
  if (fingers.size > 1) return void (gesture.value = press = null);
  const point = onBoard(event);
  const hit = event.button === 0 && parsed.value.root ? hitAt(point) : null;
  press = { screen: onScreen(event), hit, continues: gesture.value !== null };
  if (held.value || press.continues) return;
  const contact = contactAt(point, hit);
  if (!hit) gesture.value = event.shiftKey ? { kind: "box", from: point, to: point } : { kind: "pan", grip: point };
  else if (tool.value === "probe") probe(hit);
  else if (tool.value === "ground") groundAt(contact);
  else if (hit.on === "bond") select([], { bond: hit.bond });
  else if (hit.on === "part" && tool.value === "select") grip(hit.part, point, event.shiftKey);
  else if (contact)
    gesture.value = { kind: "wire", from: { ...contact, at: "at" in hit ? hit.at : contact.at }, to: point };
  else if ("part" in hit && !hit.part.symbol) gesture.value = { kind: "bond", from: hit.part, to: point };
}

function groundAt(contact: Contact | undefined) {
  if (!contact) return;
  ground(contact);
  choose("select");
}

function pinch(event: PointerEvent) {
  const spread = () => distance(...([...fingers.values()] as [Cell, Cell]));
  const before = spread();
  fingers.set(event.pointerId, onScreen(event));
  zoom(spread() / before, onBoard(event));
}

export function onPointerMove(event: PointerEvent) {
  if (fingers.size > 1) return pinch(event);
  const point = onBoard(event);
  const now = gesture.value;
  if (held.value) {
    held.value = { ...held.value, place: { ...held.value.place, at: snapped(point) }, seen: true };
  } else if (now?.kind === "pan") {
    viewport.value = { ...viewport.value, centre: plus(viewport.value.centre, minus(now.grip, point)) };
  } else if (now?.kind === "move") {
    const by = snapped(minus(point, now.from));
    if (!same(by, now.by)) gesture.value = { ...now, by };
  } else {
    if (now) gesture.value = { ...now, to: point };
    const hit = (hovered.value = hitAt(point));
    pointed.value = hit && "part" in hit ? hit.part.name : null;
  }
}

export function onPointerUp(event: PointerEvent) {
  const point = onBoard(event);
  const [now, began] = [gesture.value, press];
  const clicked = began !== null && !began.continues && distance(began.screen, onScreen(event)) < 5;
  onPointerCancel(event);
  if (held.value && event.button === 0) {
    fitting.value = false;
    addPart(held.value.offer, { ...held.value.place, at: snapped(point) });
    if (!event.shiftKey) held.value = null;
    (event.currentTarget as HTMLElement).focus();
  } else if (now?.kind === "move") {
    if (same(now.by, { x: 0, y: 0 })) select([now.part]);
    else moveSelected(now.by, true);
  } else if (now?.kind === "box") {
    const within = (axis: "x" | "y", at: Cell) => (at[axis] - now.from[axis]) * (at[axis] - point[axis]) <= 0;
    select(
      board.value.parts.filter(({ place }) => within("x", place.at) && within("y", place.at)).map((part) => part.name),
    );
  } else if (now?.kind === "pan") {
    if (clicked) select([]);
  } else if (now?.kind === "wire" && clicked && began.hit?.on !== "pin" && tool.value === "select") {
    select([], now.from);
  } else if (now && clicked) {
    gesture.value = now;
  } else if (now) {
    finishLink(now, point);
  }
}

function finishLink(link: { kind: "wire"; from: Contact } | { kind: "bond"; from: Part }, point: Cell) {
  const hit = hitAt(point);
  const to = contactAt(point, hit);
  if (link.kind === "bond") return void (hit && "part" in hit && bondParts(link.from, hit.part));
  if (to && (to.part !== link.from.part || to.terminal !== link.from.terminal)) connect(link.from, to);
}

export function onPointerCancel(event: PointerEvent) {
  fingers.delete(event.pointerId);
  gesture.value = press = null;
}

export function onPointerLeave() {
  hovered.value = pointed.value = null;
  if (held.value) held.value = { ...held.value, seen: false };
}

export function onWheel(event: WheelEvent) {
  event.preventDefault();
  zoom(Math.exp(-Math.max(-100, Math.min(event.deltaY, 100)) / (event.ctrlKey ? 100 : 600)), onBoard(event));
}
