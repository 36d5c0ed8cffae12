// Drafts: what is not saved, kept where it outlives the page.
//
// Each edit makes a new draft, which replaces only the drafts that its text came from. So two tabs
// that edit one file have a draft each. The browser keeps a draft until the server has it, and a
// tab keeps its own for a reload.

import { signal } from "@preact/signals";
import { call, reasonOf } from "../api";
import { library, recall, recallAll, remember } from "../state";

/** A version is null if there is no such file. */
export type Version = string | null;

interface Edits {
  name: string;
  text: string;
  /** The version that was edited. */
  base: Version;
}

export interface Draft extends Edits {
  id: string;
  time: number;
  replaces: string[];
}

/** Why the server could not keep the last draft. */
export const draftFault = signal<string | null>(null);
/** Whether the server has the draft of the text as it now is, or needs none. */
export const draftKept = signal(true);
/** The open file's drafts that are not in this page's text. */
export const otherDrafts = signal<Draft[]>([]);

/** The draft of the text in this page, and the ids of all that the server may have of it and its earlier states. */
let latest: Draft | null = null;
let sent = new Set<string>();
let unsent: { draft: Draft | null; replaces: string[] } | null = null;

const draftKey = (id = "") => `draft ${library.folder}\n${id}`;
export const draftsInBrowser = () => recallAll<Draft>(draftKey());

function setLatest(draft: Draft | null) {
  latest = draft;
  remember(draftKey(), draft, "sessionStorage");
}

export async function sendDraft() {
  const [request, ids] = [unsent, sent];
  if (!request) return;
  if (request.draft) ids.add(request.draft.id);
  try {
    await call("draft", request);
    for (const id of request.replaces) ids.delete(id);
    for (const id of request.replaces.concat(request.draft?.id ?? [])) remember(draftKey(id), null);
    if (unsent === request) [unsent, draftKept.value] = [null, true];
    draftFault.value = null;
  } catch (fault) {
    draftFault.value = reasonOf(fault);
  }
}

/** With null, nothing is unsaved. It takes `sendDraft` to tell the server. */
export function keepDraft(edits: Edits | null) {
  const isKept = edits
    ? edits.name === latest?.name && edits.text === latest.text && edits.base === latest.base
    : !latest && sent.size === 0;
  if (isKept) return;
  const replaces = [...sent];
  const draft = edits && { ...edits, id: crypto.randomUUID(), time: Date.now(), replaces };
  if (latest) remember(draftKey(latest.id), null);
  if (draft) remember(draftKey(draft.id), draft);
  setLatest(draft);
  [unsent, draftKept.value] = [{ draft, replaces }, false];
}

/** A file's drafts that no other replaces, the newest first. */
export function draftsOf(name: string, onServer: Draft[]) {
  const all = [...new Map([...onServer, ...draftsInBrowser()].map((each) => [each.id, each])).values()];
  return all
    .filter((draft) => draft.name === name && !all.some((each) => each.replaces.includes(draft.id)))
    .sort((a, b) => b.time - a.time);
}

/**
 * Starts on a file whose text on the disk is `saved`, and gives the draft to show: this tab's own, or else the newest.
 * With `next`, it is the one after this tab's own.
 */
export function takeUpDraft(name: string, saved: string | null, onServer: Draft[], next: boolean) {
  const own = [recall<Draft>(draftKey(), "sessionStorage")].find((each) => each?.name === name && each.text !== saved);
  const all = draftsOf(name, onServer);
  const unsaved = all.filter((each) => each.text !== saved);
  const after = next ? unsaved[unsaved.findIndex((each) => each.id === own?.id) + 1] : own;
  const draft = after ?? unsaved[0] ?? null;
  const others = unsaved.filter((each) => each.text !== draft?.text);
  const alike = [...all.filter((each) => !others.includes(each)), ...(draft ? [draft] : [])];
  sent = new Set(alike.flatMap((each) => [each.id, ...each.replaces]));
  setLatest(draft);
  otherDrafts.value = others;
  if (draft && !onServer.some((each) => each.id === draft.id))
    [unsent, draftKept.value] = [{ draft, replaces: draft.replaces }, false];
  return draft;
}

/** The file is left, and its draft stays. */
export function leaveDraft() {
  sent = new Set();
  setLatest(null);
  otherDrafts.value = [];
}

export async function dropDrafts(drafts: Draft[]) {
  const replaces = drafts.flatMap((each) => [each.id, ...each.replaces]);
  await call("draft", { draft: null, replaces });
  for (const id of replaces) remember(draftKey(id), null);
  otherDrafts.value = otherDrafts.value.filter((each) => !drafts.includes(each));
}
