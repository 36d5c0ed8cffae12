// The open file: opening, saving, and changes on the disk.

import { batch, computed, effect, signal } from "@preact/signals";
import { call, connected, reasonOf } from "../api";
import { choose, fitting } from "../canvas/tools";
import { select } from "../model/actions";
import { contents, diagnostics, forgetModel, otherFiles, sliding } from "../model/live";
import { fileName, library, notice, text } from "../state";
import { editor, startEditing } from "../text/editor";
import { forgetSliders } from "../views/Sliders";
import { keepSettings, recallSettings } from "../views/view";
import {
  draftFault,
  draftsInBrowser,
  draftsOf,
  dropDrafts,
  keepDraft,
  leaveDraft,
  otherDrafts,
  sendDraft,
  takeUpDraft,
  type Draft,
  type Version,
} from "./drafts";

interface Opened {
  text: string | null;
  version: Version;
  drafts: Draft[];
}

/** What the text was when it was last opened or saved, if that is known, and the version of the file then. */
const clean = signal<{ text: string | null; version: Version }>({ text: null, version: null });
export const isEdited = computed(() => text.value !== clean.value.text);
export const isOnDisk = computed(() => clean.value.version !== null);

/** Set while the file on the disk has changed under unsaved edits. */
export const conflict = signal<{ version: Version } | null>(null);
/** It counts the files that have been opened. */
export const openings = signal(0);

const pathOf = (name: string) => `${library.folder}/${name}`;

/** Work on files is done in turn, so that no draft overtakes a save. */
let lastTurn: Promise<unknown> = Promise.resolve();
function inTurn(work: () => Promise<unknown>) {
  return (lastTurn = lastTurn.then(work).catch((fault) => (notice.value = { text: reasonOf(fault), failed: true })));
}

function keepDrafts() {
  const name = fileName.value;
  if (name === null || sliding.value) return;
  keepDraft(isEdited.value ? { name, text: text.value, base: clean.value.version } : null);
  const timer = setTimeout(() => void inTurn(sendDraft), isEdited.value ? 400 : 0);
  return () => clearTimeout(timer);
}

function show(name: string | null, shown: string, base: typeof clean.value) {
  batch(() => {
    forgetModel();
    forgetSliders();
    choose("select");
    select([]);
    [fileName.value, clean.value, conflict.value, fitting.value] = [name, base, null, true];
    if (name !== null) recallSettings(pathOf(name));
    startEditing(shown);
    ++openings.value;
  });
}

/** Where the page is goes in its address, so that a reload comes back to it, and Back works. */
function setAddress(name: string | null, replace = false) {
  const hash = name === null ? "#" : `#${encodeURIComponent(name)}`;
  if (location.hash !== hash && (name !== null || location.hash))
    history[replace ? "replaceState" : "pushState"](null, "", hash);
}

export const blankText = (root: string) => `<${root} version="1">\n</${root}>\n`;

/** A new file is known by the name that the gallery gives it, so that a reload finds it again. */
function firstText(name: string) {
  const stem = name.replace(/(-\d+)?\.xml$/, "");
  return (
    library.examples.find((each) => each.name === stem)?.text ?? blankText(stem === "graph" ? "bondgraph" : "netlist")
  );
}

/** A file that is not on the disk, and has no draft, starts as `first`. */
async function load(name: string, { first = firstText(name), nextDraft = false } = {}) {
  await sendDraft();
  const { text: saved, version, drafts } = await call<Opened>("open", { name });
  const draft = takeUpDraft(name, saved, drafts, nextDraft);
  if (!draft) return show(name, saved ?? first, { text: saved ?? first, version });
  show(name, draft.text, { text: draft.base === version ? saved : null, version: draft.base });
  notice.value = { text: "Your unsaved edits are back." };
  if (draft.base !== version && version !== null) conflict.value = { version };
}

export const openFile = (name: string) => inTurn(async () => (await load(name), setAddress(name)));

export const showNextDraft = () => inTurn(() => load(fileName.peek()!, { nextDraft: true }));
export const dropOtherDrafts = () => inTurn(() => dropDrafts(otherDrafts.peek()));

/** Its drafts include those that the server was not there to take. */
export async function listFiles() {
  const { files, drafts } = await call<{ files: string[]; drafts: string[] }>("list");
  return { files, drafts: [...drafts, ...draftsInBrowser().map((each) => each.name)] };
}

/** Under a name that no file or draft has yet. What exists nowhere else counts as `edited` from the start. */
export function openNew(wanted: string, first: string, edited = false) {
  return inTurn(async () => {
    const taken = async (name: string) => {
      const { version, drafts } = await call<Opened>("open", { name });
      return version !== null || draftsOf(name, drafts).length > 0 || name === fileName.peek();
    };
    let name = wanted;
    for (let count = 2; await taken(name); ++count) name = wanted.replace(/(\.[^./]*)?$/, `-${count}$1`);
    await load(name, { first });
    if (edited) clean.value = { text: null, version: null };
    setAddress(name);
  });
}

export const showGallery = () =>
  inTurn(async () => (await sendDraft(), leaveDraft(), show(null, "", { text: "", version: null }), setAddress(null)));

/** Under another name, an existing file is replaced only if it is the version `over`. Gives the version that stood in the way. */
export async function saveAs(name: string, over: Version) {
  let obstacle: Version = null;
  await inTurn(async () => {
    const [saving, old] = [text.peek(), fileName.peek()!];
    const { saved, version } = await call<{ saved: boolean; version: Version }>("save", {
      name,
      text: saving,
      base: name === old ? clean.peek().version : over,
    });
    if (!saved) return name === old ? (conflict.value = { version }) : (obstacle = version);
    if (name !== old) otherDrafts.value = [];
    batch(() => ([fileName.value, clean.value, conflict.value] = [name, { text: saving, version }, null]));
    notice.value = { text: `Saved ${name}.` };
    setAddress(name, true);
  });
  return obstacle as Version;
}

/** It is an edit like any other, so it can be undone. */
async function reload() {
  const before = text.peek();
  const { text: saved, version } = await call<Opened>("open", { name: fileName.peek() });
  if (saved === null || text.peek() !== before) return;
  batch(() => {
    editor.dispatch({ changes: { from: 0, to: before.length, insert: saved }, userEvent: "reload" });
    [clean.value, conflict.value] = [{ text: saved, version }, null];
  });
}

export const takeTheirs = () => inTurn(reload);

export function keepMine() {
  batch(() => ([clean.value, conflict.value] = [{ text: null, version: conflict.value!.version }, null]));
}

export const discardDraft = (name: string) =>
  inTurn(async () => dropDrafts(draftsOf(name, (await call<Opened>("open", { name })).drafts)));

async function lookAtDisk() {
  const name = fileName.peek();
  if (name === null) return void (connected.peek() || (await listFiles().catch(() => null)));
  const read = [...(contents.peek()?.files ?? []), ...diagnostics.peek().map((each) => each.file)];
  const others = [...new Set(read)].filter((file) => file && file !== name);
  const found = await call<{ version: Version; others: string }>("look", { name, others }).catch(() => null);
  if (!found) return;
  if (draftFault.peek()) await sendDraft();
  // The first look runs the views again too, since a file may have changed before it.
  otherFiles.value = others.length > 0 ? found.others : "";
  if (found.version === clean.peek().version) return void (conflict.value = null);
  if (found.version === null) {
    clean.value = { text: null, version: null };
    notice.value = { text: `${name} is no longer on the disk. Save puts it back.` };
  } else if (isEdited.peek()) {
    conflict.value = found;
  } else {
    await reload();
    notice.value = { text: `${name} changed on the disk, and has been read again.` };
  }
}

const openAddress = () =>
  location.hash.length > 1 ? openFile(decodeURIComponent(location.hash.slice(1))) : showGallery();

export async function startSession() {
  effect(keepDrafts);
  effect(() => void (fileName.value !== null && keepSettings(pathOf(fileName.value))));
  effect(
    () =>
      void (document.title =
        fileName.value === null ? "galvo" : `${isEdited.value ? "• " : ""}${fileName.value} – galvo`),
  );
  addEventListener("popstate", () => void openAddress());
  addEventListener("beforeunload", (event) => draftFault.value && isEdited.value && event.preventDefault());
  if (library.file && !location.href.includes("#")) setAddress(library.file, true);
  await openAddress();
  const watch = () => setTimeout(() => void inTurn(lookAtDisk).then(watch), 700);
  watch();
}
