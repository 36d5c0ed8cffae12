// A download is what a command of galvo writes, for the text as it now is.

import { job, reasonOf } from "../api";
import { fileName, notice, text } from "../state";
import { settings } from "../views/view";
import { openNew } from "./session";

interface Made {
  file: string;
  command: string;
  /** What the command said, if it was not sure. */
  doubt: string;
}

export const runCommand = (id: string, extension: string, abort?: AbortSignal) =>
  job<Made>("download", { ...settings.value, id, extension, name: fileName.value, text: text.value }, abort);

export function offerFile(name: string, bytes: Blob) {
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export const downloadText = () => offerFile(fileName.value!.split("/").at(-1)!, new Blob([text.value]));

export async function openAsNetlist() {
  try {
    const { bytes } = await runCommand("netlist", "xml");
    await openNew(fileName.value!.replace(/(\.[^./]*)?$/, ".xml"), await bytes.text(), true);
  } catch (fault) {
    notice.value = { text: reasonOf(fault), failed: true };
  }
}
