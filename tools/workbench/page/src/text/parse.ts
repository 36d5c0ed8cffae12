// The elements of the text, with the place of each piece, so that an edit can be a small splice.

import { xmlLanguage } from "@codemirror/lang-xml";
import type { SyntaxNode } from "@lezer/common";

export interface Range {
  from: number;
  to: number;
}

/** Its range is that of its value, between the quotes. */
export interface Attribute extends Range {
  start: number;
  value: string;
}

export interface Element extends Range {
  /** In lower case, as galvo reads it. */
  tag: string;
  name: string;
  /** By their keys as written. */
  attributes: Map<string, Attribute>;
  /** Where a new attribute goes. */
  attributesEnd: number;
  children: Element[];
  /** Where its closing tag starts, if it has one. */
  closing?: number;
}

export interface Parsed {
  text: string;
  kind: "netlist" | "bondgraph" | "deck";
  /** Null for a deck, and while the XML is malformed. */
  root: Element | null;
}

const entities: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

const unescaped = (written: string) =>
  written.replace(/&(lt|gt|amp|quot|apos);|&#(x[\da-f]{1,5}|\d{1,6});/g, (_, name?: string, code?: string) =>
    name ? entities[name]! : String.fromCodePoint(Number(`0${code}`)),
  );

/** galvo takes a key in any case. */
export function attributeOf(element: Element, key: string) {
  return (
    element.attributes.get(key) ?? [...element.attributes].find(([own]) => own.toLowerCase() === key.toLowerCase())?.[1]
  );
}

export const valueOf = (element: Element, key: string) => attributeOf(element, key)?.value ?? "";

export const wordsOf = (list: string) => list.split(/[\s,]+/).filter(Boolean);

export const canonicalTag = (written: string) => written.toLowerCase().replaceAll("_", "-");

function readElement(node: SyntaxNode, text: string): Element {
  const slice = ({ from, to }: Range) => text.slice(from, to);
  const opening = node.firstChild!;
  const tag = opening.getChild("TagName") ?? opening;
  const attributes = new Map<string, Attribute>();
  let attributesEnd = tag.to;
  for (const each of opening.getChildren("Attribute")) {
    const quoted = each.getChild("AttributeValue") ?? each;
    const inside = { from: quoted.from + 1, to: quoted.to - 1 };
    attributes.set(slice(each.firstChild!), {
      ...inside,
      start: attributesEnd,
      value: unescaped(slice(inside)).trim(),
    });
    attributesEnd = each.to;
  }
  const children = node.getChildren("Element").map((child) => readElement(child, text));
  const closing = node.getChild("CloseTag")?.from;
  const element = {
    from: node.from,
    to: node.to,
    tag: canonicalTag(slice(tag)),
    name: "",
    attributes,
    attributesEnd,
    children,
    closing,
  };
  return { ...element, name: valueOf(element, "name") };
}

export const isDeck = (text: string) => /^\s*[^<\s]/.test(text) && !/<(netlist|bondgraph)\b/i.test(text);

export function parseText(text: string): Parsed {
  if (isDeck(text)) return { text, kind: "deck", root: null };
  const tree = xmlLanguage.parser.parse(text);
  let malformed = false;
  tree.iterate({
    enter: ({ type }) => void (malformed ||= type.isError || /^(Mismatched|Missing)CloseTag$/.test(type.name)),
  });
  const top = tree.topNode.getChild("Element");
  const tag = top?.firstChild?.getChild("TagName");
  const kind = tag && canonicalTag(text.slice(tag.from, tag.to)) === "bondgraph" ? "bondgraph" : "netlist";
  return { text, kind, root: top && !malformed ? readElement(top, text) : null };
}

/** The elements that share the names of the top level: its own, and those in its repeats. */
export const inScope = (parent: Element): Element[] =>
  parent.children.flatMap((each) => (each.tag === "repeat" ? inScope(each) : each.tag === "subcircuit" ? [] : [each]));

const settings =
  /^(param|subcircuit|repeat|include|table|transient|ac|vary|noise|tolerance|measure|analysis|probe|bond|gravity)$/;

/** Whether it is a part, an instance, a vertex or a signal, and so has a name among those. */
export const isPart = (element: Element) => element.name !== "" && !settings.test(element.tag);
