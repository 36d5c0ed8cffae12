// The keys of the canvas. The help shows this same table.

import {
  copySelected,
  deleteSelected,
  moveSelected,
  paste,
  picked,
  reoriented,
  reorientSelected,
  select,
} from "../model/actions";
import { reverseBond } from "../model/bonds";
import { board, elementNamed } from "../model/live";
import { probesOfPart, toggleProbe } from "../model/probes";
import { parsed, selected } from "../state";
import { isPart } from "../text/parse";
import { choose, fit, fitting, gesture, held, reveal, tool, zoom } from "./tools";

export function reorient(how: "turn" | "flip") {
  if (held.value) held.value = { ...held.value, place: reoriented(held.value.place, how) };
  else if (picked.value && "bond" in picked.value) reverseBond(picked.value.bond);
  else reorientSelected(how);
}

export function duplicate() {
  copySelected();
  paste();
  reveal();
}

function step(by: number) {
  const names = parsed.value.root?.children.filter(isPart).map((each) => each.name) ?? [];
  const now = names.indexOf(selected.value[0] ?? "");
  const next = names.at((Math.max(now, by > 0 ? -1 : 0) + by) % names.length);
  select(next === undefined ? [] : [next]);
  reveal();
}

function probeSelected() {
  const element = elementNamed(selected.value[0] ?? "");
  const [first] = element ? probesOfPart(element) : [];
  if (first) toggleProbe(first.formula);
  else choose("probe");
}

export function focusField(selector: string) {
  const field = document.querySelector<HTMLInputElement>(selector);
  field?.focus();
  if (field instanceof HTMLInputElement) field.select();
}

export const editValue = () => focusField(".inspector .defining input");

function nudge(x: number, y: number) {
  fitting.value = false;
  moveSelected({ x, y }, false);
  reveal();
}

/** Each entry is the keys, what they do, and an action for each key. */
export const canvasKeys: [keys: string[], meaning: string, ...actions: (() => void)[]][] = [
  [["/"], "Search for a part; Enter puts it down", () => focusField(".palette input")],
  [["N", "Shift+N"], "Select the next part, or the one before", () => step(1), () => step(-1)],
  [["Enter"], "Edit its value", editValue],
  [
    ["W"],
    "Type the nodes of the selection, or else take the wire",
    () => (selected.value.length === 1 ? focusField(".inspector .joins input") : choose("wire")),
  ],
  [["P"], "Probe the selection, or else take the probe", probeSelected],
  [["G"], "Take the ground", () => choose("ground")],
  [["←", "→", "↑", "↓"], "Move", () => nudge(-1, 0), () => nudge(1, 0), () => nudge(0, -1), () => nudge(0, 1)],
  [["R", "F"], "Rotate, or flip; either turns a bond round", () => reorient("turn"), () => reorient("flip")],
  [["Delete", "Backspace"], "Delete", deleteSelected, deleteSelected],
  [
    ["Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+D"],
    "Copy, cut, paste, duplicate",
    copySelected,
    () => (copySelected(), deleteSelected()),
    () => (paste(), reveal()),
    duplicate,
  ],
  [["Ctrl+A"], "Select all", () => select(board.value.parts.map((part) => part.name))],
  [["+", "-", "0"], "Zoom in, zoom out, fit", () => zoom(1.25), () => zoom(0.8), fit],
  [
    ["Escape"],
    "Put the tool away, or select nothing",
    () => (held.value || gesture.value || tool.value !== "select" ? choose("select") : select([])),
  ],
];

const arrows: Record<string, string> = { ArrowLeft: "←", ArrowRight: "→", ArrowUp: "↑", ArrowDown: "↓", "=": "+" };

/** As the table spells it. Cmd counts as Ctrl. */
export function keyName({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent) {
  const isLetter = /^[a-z]$/i.test(key);
  const held = `${ctrlKey || metaKey ? "Ctrl+" : ""}${altKey ? "Alt+" : ""}${shiftKey && isLetter ? "Shift+" : ""}`;
  return held + (isLetter ? key.toUpperCase() : (arrows[key] ?? key));
}

export function onCanvasKey(event: KeyboardEvent) {
  const name = keyName(event);
  const [keys, , ...actions] = canvasKeys.find(([own]) => own.includes(name)) ?? [];
  if (!keys) return;
  event.preventDefault();
  actions[keys.indexOf(name)]!();
}
