// What follows from the text: at once where the page can tell, and otherwise once the server has.

import { batch, computed, effect, signal } from "@preact/signals";
import { connected, Failure, own, type Contents, type Diagnostic, type Examination, type Sketch } from "../api";
import { fileName, parsed, text } from "../state";
import { editor, markMistakes, rangeOf } from "../text/editor";
import { isPart, valueOf, type Element, type Parsed } from "../text/parse";
import { Runner } from "../views/runner";
import { readBoard, type Board } from "./board";
import { fileRoutes, netsOf, type Routes } from "./wires";

export const diagnostics = signal<Diagnostic[]>([]);
/** Of the last text that was a model. */
export const contents = signal<Contents | null>(null);
/** Whether the server has seen the text as it now is. */
export const examined = computed(() => lastExamined.value === text.value);
/** It changes when a file that the model reads does. */
export const otherFiles = signal("");
export const sliding = signal(false);

const lastExamined = signal<string | null>(null);
const layout = signal<{ sketch: Sketch; root: Element; routes: Routes } | null>(null);
const tooLarge = signal(false);
const noRoutes: Routes = new Map();
const noBoard: Board = { parts: [], bonds: [] };

export const routes = computed(() => layout.value?.routes ?? noRoutes);
export const leftOut = computed(() => layout.value?.sketch.left_out ?? []);

/** While the XML is malformed, it is the last that was not. */
let lastBoard = noBoard;
export const board = computed(() => {
  const { root, kind } = parsed.value;
  const { sketch = null, root: sketched = null } = layout.value ?? {};
  if (root || kind === "deck") lastBoard = root ? readBoard(root, sketch, sketched) : noBoard;
  return lastBoard;
});

export const nets = computed(() => netsOf(board.value.parts, routes.value));

/** The user has asked to move the parts of a model that has more than parts and wires. */
export const arranging = signal(false);

/** Whether the canvas shows galvo's own drawing, in which parts can be picked but not moved. */
export const showsPicture = computed(() => {
  if (parsed.value.kind === "deck" || tooLarge.value) return true;
  const placed = board.value.parts.some(({ element }) => valueOf(element, "draw-at"));
  return leftOut.value.length > 0 && !placed && !arranging.value;
});

/** The names of the parts that have an error in their text. */
export const faulty = signal(new Set<string>());

function take(source: Parsed, { sketch, contents: found, diagnostics: said }: Examination) {
  batch(() => {
    const { root } = source;
    if (sketch && root)
      layout.value = { sketch, root, routes: fileRoutes(readBoard(root, sketch, root).parts, sketch.wires) };
    if (root && (sketch || found)) tooLarge.value = !sketch;
    if (found) contents.value = found;
    if (source.text !== text.peek()) return;
    lastExamined.value = source.text;
    diagnostics.value = said;
    markMistakes(root?.children.length === 0 ? [] : said);
    const places = said.filter((each) => each.severity === "error").map((each) => rangeOf(each).from);
    const holds = (element: Element) => places.some((at) => element.from <= at && at < element.to);
    faulty.value = new Set(root?.children.filter(holds).map((each) => each.name));
  });
}

const examiner = new Runner<Examination>("examine", false);

effect(() => {
  const name = fileName.value;
  const source = parsed.value;
  void otherFiles.value;
  // A slider leaves the processor to the plots until it is let go.
  if (name === null || sliding.value || !connected.value) return examiner.stop();
  const hints = Object.fromEntries(lastBoard.parts.map((part) => [part.name, part.place]));
  examiner.ask({ name, text: source.text, hints }, editor.hasFocus ? 200 : 0, (outcome) => {
    if (outcome instanceof Failure) take(source, { sketch: null, contents: null, diagnostics: outcome.diagnostics });
    else if (!(outcome instanceof Error)) take(source, outcome);
  });
});

/** Before another file is opened. */
export function forgetModel() {
  examiner.stop();
  lastBoard = noBoard;
  layout.value = contents.value = lastExamined.value = null;
  diagnostics.value = [];
  faulty.value = new Set();
  arranging.value = sliding.value = tooLarge.value = false;
}

export const elementNamed = (name: string) =>
  parsed.value.root?.children.find((each) => each.name === name && isPart(each));

/** Where a part is written. */
export function placeInText(name: string) {
  const line = own(contents.value?.lines, name) ?? 0;
  const { doc } = editor.state;
  return elementNamed(name)?.from ?? (line > 0 && line <= doc.lines ? doc.line(line).from : null);
}
