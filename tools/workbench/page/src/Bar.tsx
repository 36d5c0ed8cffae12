// The bar at the top, with its dialogs, and the messages that concern the whole page.

import { redo, undo } from "@codemirror/commands";
import { signal, useSignal, useSignalEffect } from "@preact/signals";
import { connected } from "./api";
import { Button, Dialog } from "./Button";
import { canvasKeys, focusField, keyName } from "./canvas/keys";
import { DownloadDialog } from "./files/DownloadDialog";
import { downloadText } from "./files/downloads";
import { draftFault, draftKept, otherDrafts } from "./files/drafts";
import {
  conflict,
  dropOtherDrafts,
  isEdited,
  isOnDisk,
  keepMine,
  saveAs,
  showGallery,
  showNextDraft,
  takeTheirs,
} from "./files/session";
import { chosenDark, dark, fileName, library, notice } from "./state";
import { canRedo, canUndo, editor } from "./text/editor";

const dialog = signal<"save" | "download" | "help" | null>(null);
const close = () => (dialog.value = null);

/** A file that is new is given a name first. */
const save = () => (isOnDisk.value ? void saveAs(fileName.value!, null) : (dialog.value = "save"));

/** The keys that work anywhere in the page, but for those that a field or the editor has taken. */
export function onPageKey(event: KeyboardEvent) {
  if (event.defaultPrevented || fileName.value === null || document.querySelector("dialog[open]")) return;
  const typing = (event.target as Element).matches("input:not([type=range]), [contenteditable]");
  const actions: Record<string, () => unknown> = {
    "Ctrl+S": save,
    "Ctrl+Shift+S": () => (dialog.value = "save"),
    ...(!typing && {
      "Ctrl+Z": () => undo(editor),
      "Ctrl+Shift+Z": () => redo(editor),
      "Ctrl+Y": () => redo(editor),
      "?": () => (dialog.value = "help"),
      "/": () => focusField(".palette input"),
    }),
  };
  const action = actions[keyName(event)];
  if (!action) return;
  event.preventDefault();
  action();
}

/** The ".2" of "filter 1.2" is no extension, and the gallery would not list that file. */
function withExtension(typed: string) {
  const own = /\.[^./]+$/.exec(fileName.value!)?.[0] ?? ".xml";
  return [own, ...library.extensions].some((each) => typed.toLowerCase().endsWith(each.toLowerCase()))
    ? typed
    : typed + own;
}

function SaveDialog() {
  const obstacle = useSignal<{ name: string; version: string } | null>(null);
  const submit = async (form: HTMLFormElement) => {
    const typed = form.querySelector("input")!.value.trim();
    const name = withExtension(typed);
    const version = await saveAs(name, obstacle.value?.name === name ? obstacle.value.version : null);
    if (version === null) close();
    else obstacle.value = { name, version };
  };
  return (
    <Dialog title="Save as" onClose={close}>
      <form class="line" onSubmit={(event) => (event.preventDefault(), void submit(event.currentTarget))}>
        <input
          aria-label="File name"
          autofocus
          required
          defaultValue={fileName.peek()!}
          spellcheck={false}
          onInput={() => (obstacle.value = null)}
          onFocus={(event) => event.currentTarget.select()}
        />
        <button class="button primary">{obstacle.value ? "Replace" : "Save"}</button>
      </form>
      {obstacle.value && (
        <p class="warning" role="alert">
          There is already a file {obstacle.value.name}.
        </p>
      )}
    </Dialog>
  );
}

function Help() {
  const rows = [
    ...canvasKeys,
    [["Ctrl+Z", "Ctrl+Y"], "Undo and redo, anywhere"],
    [["Ctrl+S", "Ctrl+Shift+S"], "Save, or save as"],
    [["Ctrl+Space", "Ctrl+F", "F8"], "In the text: complete, find, next mistake"],
  ] as const;
  return (
    <Dialog title="Keys" onClose={close}>
      <table>
        {rows.map(([keys, meaning]) => (
          <tr>
            <td>
              {keys.map((key) => (
                <kbd>{key}</kbd>
              ))}
            </td>
            <td>{meaning}</td>
          </tr>
        ))}
      </table>
      <p class="hint">
        Drag the paper to move it, or with Shift to select. The wheel zooms.{" "}
        <a href={`licences.txt${location.search}`} target="_blank">
          Licences
        </a>
      </p>
    </Dialog>
  );
}

export function Bar() {
  const open = fileName.value !== null;
  return (
    <header class="bar">
      <Button icon="logo" tip="The gallery" onClick={() => void showGallery()}>
        galvo
      </Button>
      {open && (
        <>
          <button class="file" title="Save as…" onClick={() => (dialog.value = "save")}>
            {fileName.value}
          </button>
          <span class="hint state" data-kept={draftKept.value}>
            {isEdited.value ? "unsaved" : isOnDisk.value ? "saved" : "new"}
          </span>
          <Button primary={isEdited.value} tip="Ctrl+S" onClick={save}>
            Save
          </Button>
          <Button icon="undo" tip="Undo" disabled={!canUndo.value} onClick={() => undo(editor)} />
          <Button icon="redo" tip="Redo" disabled={!canRedo.value} onClick={() => redo(editor)} />
        </>
      )}
      <span class="gap" />
      {open && (
        <Button icon="download" onClick={() => (dialog.value = "download")}>
          Download…
        </Button>
      )}
      <Button icon="theme" tip="Light or dark" onClick={() => (chosenDark.value = !dark.value)} />
      <Button icon="help" tip="Keys" onClick={() => (dialog.value = "help")} />
      {dialog.value === "save" && <SaveDialog />}
      {dialog.value === "download" && <DownloadDialog onClose={close} />}
      {dialog.value === "help" && <Help />}
    </header>
  );
}

export function Banner() {
  const rescue = fileName.value !== null && <Button onClick={downloadText}>Download the text</Button>;
  if (!connected.value) {
    return (
      <p class="banner" role="alert">
        The server has stopped. This browser keeps your edits: start galvo serve again, and open its new address.{" "}
        {rescue}
      </p>
    );
  }
  if (conflict.value) {
    return (
      <p class="banner" role="alert">
        {fileName.value} has changed on the disk, and you have unsaved edits.
        <Button onClick={keepMine}>Keep mine</Button>
        <Button tip="Undo brings yours back" onClick={() => void takeTheirs()}>
          Take the disk's
        </Button>
      </p>
    );
  }
  if (draftFault.value && isEdited.value) {
    return (
      <p class="banner" role="alert">
        Only this browser has your unsaved edits. {draftFault.value} {rescue}
      </p>
    );
  }
  const drop = () => confirm(`Drop the other unsaved edits of ${fileName.value}?`) && void dropOtherDrafts();
  return otherDrafts.value.length > 0 ? (
    <p class="banner" role="alert">
      {fileName.value} has other unsaved edits too, from another tab.
      <Button tip="These are kept" onClick={() => void showNextDraft()}>
        Show those
      </Button>
      <Button onClick={drop}>Drop those</Button>
      <Button onClick={() => (otherDrafts.value = [])}>Leave them</Button>
    </p>
  ) : null;
}

/** A failure stays until it is closed. */
export function Notice() {
  useSignalEffect(() => {
    const timer = notice.value && !notice.value.failed ? setTimeout(() => (notice.value = null), 4000) : 0;
    return () => clearTimeout(timer);
  });
  const now = notice.value;
  return (
    now && (
      <p class={now.failed ? "notice failed" : "notice"} role={now.failed ? "alert" : "status"}>
        <span>
          {now.text} {now.command && <code>{now.command}</code>}
        </span>
        <Button icon="close" tip="Close" onClick={() => (notice.value = null)} />
      </p>
    )
  );
}
