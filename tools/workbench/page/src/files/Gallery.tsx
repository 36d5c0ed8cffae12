// The first screen: a new model, the files of the folder, and the library's models.

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Shown } from "../api";
import { Button } from "../Button";
import { library } from "../state";
import { Markup } from "../views/Markup";
import { Runner } from "../views/runner";
import { blankText, discardDraft, listFiles, openFile, openNew } from "./session";

const models = library.examples
  .map(({ name, text }) => ({
    name,
    text,
    title: /\btitle="([^"]*)"/.exec(text)?.[1] ?? name,
    about: /<!--\s*([^]*?)\s*-->/.exec(text)?.[1]?.replace(/\s+/g, " ") ?? "",
  }))
  .sort((a, b) => a.title.localeCompare(b.title));

/** These show best what the workbench is for. */
const firsts = [
  "darsonval-voltage",
  "loudspeaker",
  "quarter-car",
  "series-rlc",
  "dc-motor",
  "two-masses",
  "double-pendulum",
  "buck",
];
const ordered = [
  ...firsts.flatMap((name) => models.filter((each) => each.name === name)),
  ...models.filter((each) => !firsts.includes(each.name)),
];

const pictures = new Map<string, string>();

/** Its picture is drawn once it scrolls into sight. */
function Card({ model: { name, text, title, about } }: { model: (typeof models)[number] }) {
  const card = useRef<HTMLButtonElement>(null);
  const picture = useSignal(pictures.get(name) ?? "");
  useEffect(() => {
    const runner = new Runner<Shown>("view");
    const watcher = new IntersectionObserver((entries) => {
      if (picture.value || !entries.some((each) => each.isIntersecting)) return;
      runner.ask({ name: `${name}.xml`, text, view: "schematic", id: "schematic" }, 0, (shown) => {
        if (!(shown instanceof Error)) pictures.set(name, (picture.value = shown.html ?? ""));
      });
    });
    watcher.observe(card.current!);
    return () => (watcher.disconnect(), runner.stop());
  }, []);
  return (
    <button ref={card} class="card" aria-label={title} onClick={() => void openNew(`${name}.xml`, text)}>
      <Markup html={picture.value} />
      <b>{title}</b>
      <span>{about}</span>
    </button>
  );
}

/** As galvo reads a file: UTF-16 if it looks so, or else UTF-8, or else Windows-1252. */
async function textOf(file: File) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding =
    bytes[0] === 0xff || bytes[1] === 0 ? "utf-16le" : bytes[0] === 0xfe || bytes[0] === 0 ? "utf-16be" : "utf-8";
  const text = new TextDecoder(encoding).decode(bytes);
  return text.includes("\uFFFD") ? new TextDecoder("windows-1252").decode(bytes) : text;
}

export function Gallery() {
  const query = useSignal("");
  const folder = useSignal({ files: [] as string[], drafts: [] as string[] });
  const chooser = useRef<HTMLInputElement>(null);
  const refresh = () =>
    void listFiles().then(
      (found) => (folder.value = found),
      () => null,
    );
  useEffect(refresh, []);
  const matches = (words: string) =>
    query.value
      .toLowerCase()
      .split(/\s+/)
      .every((word) => words.toLowerCase().includes(word));
  const { files, drafts } = folder.value;
  const own = [...new Set([...drafts, ...files])].filter(matches);
  const found = ordered.filter(({ name, title, about }) => matches(`${name} ${title} ${about}`));
  const discard = (name: string) =>
    confirm(`Drop the unsaved edits of ${name}?`) && void discardDraft(name).then(refresh);
  const bringIn = async (file?: File) => file && openNew(file.name, await textOf(file), true);
  return (
    <main class="gallery">
      <h1>Draw a model, and see it move</h1>
      <div class="line">
        <Button primary icon="plus" onClick={() => void openNew("untitled.xml", blankText("netlist"))}>
          New schematic
        </Button>
        <Button icon="plus" onClick={() => void openNew("graph.xml", blankText("bondgraph"))}>
          New bond graph
        </Button>
        <Button onClick={() => chooser.current!.click()}>Bring in a netlist or a deck…</Button>
        <input ref={chooser} type="file" hidden onChange={(event) => void bringIn(event.currentTarget.files?.[0])} />
        <span class="gap" />
        <input
          type="search"
          placeholder="Search the models"
          aria-label="Search the models"
          onInput={(event) => (query.value = event.currentTarget.value)}
        />
      </div>
      {own.length > 0 && <h2>In {library.folder}</h2>}
      <ul class="files">
        {own.map((name) => (
          <li key={name}>
            <Button onClick={() => void openFile(name)}>
              {name} {drafts.includes(name) && <i>unsaved</i>}
            </Button>
            {drafts.includes(name) && (
              <Button icon="delete" tip={`Drop the unsaved edits of ${name}`} onClick={() => discard(name)} />
            )}
          </li>
        ))}
      </ul>
      <h2>From the library</h2>
      <div class="cards">
        {found.map((model) => (
          <Card key={model.name} model={model} />
        ))}
      </div>
      {found.length === 0 && <p class="hint">No model matches.</p>}
    </main>
  );
}
