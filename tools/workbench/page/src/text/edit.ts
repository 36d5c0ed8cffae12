// A change to some elements, made as splices that leave the rest of the text as it is.

import { isolateHistory } from "@codemirror/commands";
import type { ChangeSpec } from "@codemirror/state";
import { notice, parsed } from "../state";
import { editor } from "./editor";
import { attributeOf, canonicalTag, valueOf, type Element } from "./parse";

export type Attributes = Record<string, string>;

const escaped = (value: string, quote = '"') =>
  value
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(quote, quote === '"' ? "&quot;" : "&apos;");

const written = (key: string, value: string) => ` ${key}="${escaped(value)}"`;

/** A new element goes after the last that comes no later in this order. Parts have no entry. */
const order = [
  /^include$/,
  /^(param|subcircuit|table)$/,
  null,
  /^bond$/,
  /^(transient|ac|noise|vary|tolerance|analysis)$/,
  /^(probe|measure)$/,
];

function rankOf(tag: string) {
  const rank = order.findIndex((pattern) => pattern?.test(canonicalTag(tag)));
  return rank < 0 ? order.indexOf(null) : rank;
}

export class Edit {
  private readonly values = new Map<Element, Map<string, string | null>>();
  private readonly removed = new Set<Element>();
  /** These may still be changed, until the edit is applied. */
  readonly added: { tag: string; attributes: Attributes }[] = [];

  constructor(
    readonly root: Element,
    private readonly text: string,
  ) {}

  /** With this edit's own changes. */
  get(element: Element, key: string) {
    const changed = this.values.get(element)?.get(key);
    return changed === undefined ? valueOf(element, key) : (changed ?? "");
  }

  /** Null takes the attribute away. */
  set(element: Element, key: string, value: string | null) {
    this.values.set(element, (this.values.get(element) ?? new Map<string, string | null>()).set(key, value));
  }

  remove(element: Element) {
    this.removed.add(element);
  }

  add(tag: string, attributes: Attributes) {
    this.added.push({ tag, attributes });
  }

  changes(): ChangeSpec[] {
    const kept = [...this.values].filter(([element]) => !this.removed.has(element));
    return [
      ...kept.flatMap(([element, values]) => [...values].map(([key, value]) => this.splice(element, key, value))),
      ...[...this.removed].map((element) => this.removal(element)),
      ...this.insertions(),
    ];
  }

  private splice(element: Element, key: string, value: string | null): ChangeSpec {
    const old = attributeOf(element, key);
    if (!old)
      return value === null
        ? []
        : { from: attributeOf(element, "draw-at")?.start ?? element.attributesEnd, insert: written(key, value) };
    if (value === null) return { from: old.start, to: old.to + 1 };
    return value === old.value ? [] : { from: old.from, to: old.to, insert: escaped(value, this.text[old.to]) };
  }

  private before(at: number) {
    return this.text.slice(this.text.lastIndexOf("\n", at - 1) + 1, at);
  }

  /** Its line goes too, if nothing else is on it. */
  private removal({ from, to }: Element): ChangeSpec {
    const indent = this.before(from);
    const rest = /^[ \t]*\n/.exec(this.text.slice(to));
    return rest && indent.trim() === "" ? { from: from - indent.length, to: to + rest[0].length } : { from, to };
  }

  private insertions(): ChangeSpec[] {
    const { root, text } = this;
    const kept = root.children.filter((each) => !this.removed.has(each));
    const indent = /^[ \t]*/.exec(kept[0] ? this.before(kept[0].from) : "  ")![0];
    const inside = text.indexOf(">", root.attributesEnd) + 1;
    const lines = this.added
      .toSorted((a, b) => rankOf(a.tag) - rankOf(b.tag))
      .map(({ tag, attributes }) => {
        const after = kept.findLast((each) => rankOf(each.tag) <= rankOf(tag))?.to ?? inside;
        // A comment at the end of a line stays with its element.
        const remark = /^[ \t]*<!--.*?-->/.exec(text.slice(after))?.[0] ?? "";
        const pairs = Object.entries(attributes).map(([key, value]) => written(key, value));
        return { from: after + remark.length, insert: `\n${indent}<${tag}${pairs.join("")}/>` };
      });
    if (root.closing !== undefined || lines.length === 0) return lines;
    const tag = /^<([^\s/>]+)/.exec(text.slice(root.from))![1]!;
    return [{ from: inside - 2, to: inside, insert: `>${lines.map((line) => line.insert).join("")}\n</${tag}>` }];
  }
}

/** Makes an edit, as one step of the history. */
export function edit(make: (edit: Edit) => void) {
  const { root, text, kind } = parsed.value;
  if (!root) {
    notice.value = {
      text: kind === "deck" ? "A deck is edited in its text." : "Mend the text first: its XML is malformed.",
      failed: true,
    };
    return;
  }
  const own = new Edit(root, text);
  make(own);
  editor.dispatch({ changes: own.changes(), annotations: isolateHistory.of("full") });
}
