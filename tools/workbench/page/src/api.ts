// Requests to the server, and the types of its answers.

import { signal } from "@preact/signals";

export interface Cell {
  x: number;
  y: number;
}
export interface Place {
  at: Cell;
  turns: number;
  flipped: boolean;
}
export interface Pin {
  terminal: number;
  at: Cell;
  way: Cell;
  mechanical: boolean;
}
export interface PartSymbol {
  svg: string;
  half: Cell;
  pins: Pin[];
}
export interface AttributeInfo {
  name: string;
  summary: string;
  unit: string;
  needed: boolean;
}
export interface ElementInfo {
  kind: "part" | "subcircuit" | "graph" | "other";
  tag: string;
  summary: string;
  terminals: { name: string; domains: string[] }[];
  /** How galvo completes a list of `nodes` that is one short. */
  completion: "ground first" | "ground last" | "repeat last";
  attributes: AttributeInfo[];
  symbol: PartSymbol | null;
}
export interface DomainInfo {
  name: string;
  signals: [across: string, through: string, acrossIntegral: string, throughIntegral: string];
  mechanical: boolean;
}
export interface Greeting {
  elements: ElementInfo[];
  domains: DomainInfo[];
  earth: string;
  wall: string;
  examples: { name: string; text: string }[];
  downloads: { id: string; group: string; title: string; extensions: string[] }[];
  /** Of the files that the gallery lists. */
  extensions: string[];
  file: string;
  folder: string;
}
export interface Diagnostic {
  severity: "error" | "warning" | "info";
  message: string;
  help: string;
  file: string;
  line: number;
  column: number;
  length: number;
}
export interface Wire {
  node: string;
  part: string;
  terminal: number;
  corners: Cell[];
}
export interface Stroke {
  at_head: boolean;
  derivative: boolean;
  in_conflict: boolean;
}
export interface Sketch {
  places: Record<string, Place>;
  boxes: Record<string, PartSymbol>;
  wires: Wire[];
  strokes: (Stroke | null)[];
  left_out: string[];
}
export interface Contents {
  lines: Record<string, number>;
  sources: string[];
  has_ac_amplitudes: boolean;
  probes: string[];
  files: string[];
}
export interface Examination {
  sketch: Sketch | null;
  contents: Contents | null;
  diagnostics: Diagnostic[];
}
export interface Shown {
  html?: string;
  table?: string[][];
  poles?: Cell[];
  stop?: string;
  command: string;
  sure: boolean;
  diagnostics: Diagnostic[];
}

/** What the server could not do. It is `broken` if the model itself cannot be read. */
export class Failure extends Error {
  constructor(
    readonly diagnostics: Diagnostic[],
    readonly broken = false,
  ) {
    const worst = diagnostics.find((each) => each.severity === "error") ?? diagnostics[0];
    super(worst ? inWords(worst) : "");
  }
}

const sentence = (words: string) =>
  words.charAt(0).toUpperCase() + words.slice(1) + (/[.?]\s*$/.test(words) ? "" : ".");

export const inWords = ({ message, help }: Diagnostic) =>
  help ? `${sentence(message)} ${sentence(help)}` : sentence(message);

export const reasonOf = (fault: unknown) => (fault instanceof Error ? fault.message : String(fault));

/** A user's name may be that of anything an object inherits, such as "constructor". */
export const own = <Value>(record: Record<string, Value> | undefined, key: string) =>
  record && Object.hasOwn(record, key) ? record[key] : undefined;

/** False while the server does not answer, or no longer knows this page's token. */
export const connected = signal(true);

async function post(name: string, request: object, abort?: AbortSignal) {
  const body = JSON.stringify(request);
  const reply = await fetch(`/api/${name}${location.search}`, { method: "POST", body, signal: abort }).catch(
    () => null,
  );
  abort?.throwIfAborted();
  connected.value = reply !== null && reply.status !== 403;
  if (!reply || !connected.peek()) throw new Error("The server does not answer.");
  if (!reply.ok) throw new Error(sentence((await reply.text()).trim()));
  return reply;
}

function checked<Answer>(answer: unknown) {
  const { failed, diagnostics, broken } = answer as { failed?: true; diagnostics: Diagnostic[]; broken?: true };
  if (failed) throw new Failure(diagnostics, broken);
  return answer as Answer;
}

export async function call<Answer>(name: string, request: object = {}) {
  return checked<Answer>(await (await post(name, request)).json());
}

/** A job's reply is a line for each report of progress, one for its answer, and then any bytes. */
export async function job<Answer>(
  name: string,
  request: object,
  abort?: AbortSignal,
  onProgress?: (fraction: number) => void,
) {
  const reader = (await post(name, request, abort)).body!.getReader();
  const newline = 10;
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  let last: { answer: unknown; bytes: number } | undefined;
  const decoder = new TextDecoder();
  let line = "";
  for (let read = await reader.read(); !read.done; read = await reader.read()) {
    let rest = read.value;
    while (!last && rest.length > 0) {
      const end = rest.indexOf(newline) + 1;
      line += decoder.decode(end ? rest.subarray(0, end) : rest, { stream: true });
      rest = rest.subarray(end || rest.length);
      if (!end) break;
      const message = JSON.parse(line) as { progress: number } | { answer: unknown; bytes: number };
      line = "";
      if ("progress" in message) onProgress?.(message.progress);
      else last = message;
    }
    pieces.push(rest);
  }
  if (!last) throw new Error("The run ended with no result.");
  const answer = checked<Answer>(last.answer);
  const bytes = new Blob(pieces);
  if (bytes.size !== last.bytes) throw new Error("The result was cut short.");
  return { answer, bytes };
}
