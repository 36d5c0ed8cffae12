// The editor of the text. Its history is the only one: the canvas and the sliders edit through it.

import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, redoDepth, undoDepth } from "@codemirror/commands";
import { xmlLanguage } from "@codemirror/lang-xml";
import { HighlightStyle, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, tooltips, type ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { batch, signal } from "@preact/signals";
import { inWords, type Diagnostic } from "../api";
import { fileName, parsed, selected, text } from "../state";
import { complete } from "./completion";
import { isDeck, isPart } from "./parse";

export const editor = new EditorView();
export const canUndo = signal(false);
export const canRedo = signal(false);

const colours = HighlightStyle.define([
  { tag: [tags.tagName, tags.keyword], color: "var(--accent)" },
  { tag: [tags.attributeName, tags.angleBracket, tags.definitionOperator], color: "var(--grey)" },
  { tag: tags.comment, color: "var(--green)" },
]);

const deckLanguage = StreamLanguage.define({
  token(line) {
    const first = line.sol();
    if (line.match(first ? /^\s*[*;].*/ : /^;.*/)) return "comment";
    if (line.match(/^[^\s;]+/)) return first ? "keyword" : null;
    line.next();
    return null;
  },
});

const lightLine = StateEffect.define<number | null>();
const litLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, changes, newDoc }) {
    const at = effects.find((each) => each.is(lightLine))?.value;
    if (at === undefined) return marks.map(changes);
    return Decoration.set(at === null ? [] : Decoration.line({ class: "lit-line" }).range(newDoc.lineAt(at).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

function publish(state: EditorState) {
  batch(() => {
    text.value = state.doc.toString();
    canUndo.value = undoDepth(state) > 0;
    canRedo.value = redoDepth(state) > 0;
  });
}

/** The part that the cursor is in is selected on the canvas. */
function follow(update: ViewUpdate) {
  if (update.docChanged) publish(update.state);
  if (!update.transactions.some((each) => each.isUserEvent("select"))) return;
  const at = update.state.selection.main.head;
  const part = parsed.value.root?.children.find((each) => each.from <= at && at <= each.to && isPart(each));
  selected.value = part ? [part.name] : [];
}

/** Starts on another file, with no history. */
export function startEditing(doc: string) {
  const extensions = [
    history(),
    lineNumbers(),
    lintGutter(),
    tooltips({ parent: document.documentElement }),
    litLine,
    isDeck(doc) ? deckLanguage : xmlLanguage,
    syntaxHighlighting(colours),
    autocompletion({ override: [complete], icons: false }),
    keymap.of([
      { key: "Tab", run: acceptCompletion },
      ...defaultKeymap,
      ...historyKeymap,
      ...searchKeymap,
      ...lintKeymap,
    ]),
    EditorView.updateListener.of(follow),
    EditorView.contentAttributes.of({ "aria-label": "The model's text" }),
  ];
  editor.setState(EditorState.create({ doc, extensions }));
  publish(editor.state);
}

/** A message about another file, or about no line, is put at the start. */
export function rangeOf({ file, line, column, length }: Diagnostic, doc: Text = editor.state.doc) {
  if (file !== fileName.peek() || line < 1 || line > doc.lines) return { from: 0, to: 0 };
  const own = doc.line(line);
  const offset = (count: number) => own.from + [...own.text].slice(0, count).join("").length;
  return { from: offset(Math.max(column - 1, 0)), to: offset(Math.max(column - 1, 0) + length) };
}

export function markMistakes(all: Diagnostic[]) {
  const marks = all
    .filter((each) => each.line > 0 || each.severity === "error")
    .map((each) => {
      const place = each.file === fileName.peek() || each.line === 0 ? "" : `${each.file}:${each.line}: `;
      return { ...rangeOf(each), severity: each.severity, message: place + inWords(each) };
    });
  editor.dispatch(setDiagnostics(editor.state, marks));
}

export function lightUp(at: number | null, reveal: boolean) {
  const scroll = at !== null && reveal && !editor.hasFocus;
  editor.dispatch({ effects: lightLine.of(at) });
  if (!scroll) return;
  // Only the editor scrolls, and not the page round it.
  const { top, height } = editor.lineBlockAt(at);
  const box = editor.scrollDOM;
  if (top < box.scrollTop || top + height > box.scrollTop + box.clientHeight)
    box.scrollTop = top - box.clientHeight / 2;
}

export function goTo(at: number) {
  editor.dispatch({ selection: { anchor: at }, scrollIntoView: true });
  editor.focus();
}
