// Completion of tags and attributes from the catalogue, and of the names that the text has.

import { snippetCompletion, type Completion, type CompletionContext } from "@codemirror/autocomplete";
import type { ElementInfo } from "../api";
import { infoFor } from "../model/catalogue";
import { library, parsed } from "../state";
import { wordsOf } from "./parse";

const functions = wordsOf(
  "sin cos tan exp log sqrt abs tanh min max if step pulse pwl der integral delayed laplace power stored loss",
);

/** An element comes with the attributes that it needs, and Tab goes from one to the next. */
function tagOptions(): Completion[] {
  const isGraph = parsed.value.kind === "bondgraph";
  const fits = ({ kind }: ElementInfo) => kind === "other" || kind === (isGraph ? "graph" : "part");
  return library.elements.filter(fits).map(({ tag, summary, attributes }) => {
    const keys = attributes.filter(
      (each) => each.needed || (each.name === "value" && (isGraph || tag === "param")) || each.name === "stop",
    );
    const inside = /^(subcircuit|repeat|netlist)$/.test(tag) ? `>\n\t\${}\n</${tag}>` : "/>${}";
    return snippetCompletion(`${tag}${keys.map(({ name }) => ` ${name}="\${}"`).join("")}${inside}`, {
      label: tag,
      detail: summary,
    });
  });
}

function keyOptions(tag: string, opening: string): Completion[] {
  const of = /\bof\s*=\s*["']([^"']*)/.exec(opening)?.[1] ?? "";
  const attributes = [...(infoFor(tag, "")?.attributes ?? []), ...(of ? (infoFor(tag, of)?.attributes ?? []) : [])];
  return attributes
    .filter(({ name }) => !opening.includes(` ${name}=`))
    .map(({ name, summary, unit }) =>
      snippetCompletion(`${name}="\${}"\${}`, { label: name, detail: unit ? `${summary}, in ${unit}` : summary }),
    );
}

/** The text is seldom well-formed while it is typed, so its names are found by their attributes. */
function valueOptions(key: string, text: string): Completion[] {
  const found = (pattern: RegExp, detail: string) =>
    [...new Set([...text.matchAll(pattern)].flatMap((match) => wordsOf(match[1]!)))].map((label) => ({
      label,
      detail,
    }));
  const nodes = found(/\bnodes="([^"<>]*)"/g, "node");
  const parts = found(/<(?!param|probe)[\w-]+\s+name="([^"<>]*)"/g, "part");
  const subcircuits = library.elements
    .filter((each) => each.kind === "subcircuit")
    .map((each) => ({ label: each.tag, detail: each.summary }));
  if (/^(name|title|file|unit|draw-at)$/.test(key)) return [];
  if (/^(nodes|heat)$/.test(key)) return nodes;
  if (/^(from|to|inductors)$/.test(key)) return parts;
  if (/^(of|library)$/.test(key)) return [...found(/<subcircuit\s+name="([^"<>]*)"/g, "subcircuit"), ...subcircuits];
  const signals =
    parsed.value.kind === "bondgraph"
      ? wordsOf("effort flow displacement momentum")
      : library.domains.flatMap((each) => each.signals);
  const calls = [...new Set([...signals, ...functions])].map((label) =>
    snippetCompletion(`${label}(\${})`, { label, detail: "function", boost: -1 }),
  );
  return [...found(/<param\s+name="([^"<>]*)"/g, "parameter"), ...nodes, ...parts, ...calls];
}

export function complete(context: CompletionContext) {
  if (!context.view?.hasFocus || parsed.value.kind === "deck") return null;
  const text = context.state.doc.toString();
  const opening = text.slice(text.lastIndexOf("<", context.pos - 1), context.pos);
  const [, tag, rest, key, value] =
    /^<([\w-]*)((?:\s+[\w-]+\s*=\s*"[^"]*")*\s*(?:([\w-]*)(?:="([^"]*))?))$/.exec(opening) ?? [];
  if (tag === undefined) return null;
  const offer = (typed: string, options: Completion[]) => ({ from: context.pos - typed.length, options });
  if (rest === "") return offer(tag, tagOptions());
  if (value === undefined) return key || context.explicit ? offer(key ?? "", keyOptions(tag, opening)) : null;
  const word = /[\p{L}_][\p{L}\d_-]*$/u.exec(value)?.[0] ?? "";
  // What follows a number is its unit.
  const isUnit =
    /(^|[^\p{L}\d_])[\d.]+\s*([\p{L}\d*/^]*[*/])?$/u.test(value.slice(0, value.length - word.length)) &&
    key !== "nodes";
  return (word && !isUnit) || context.explicit
    ? offer(
        word,
        valueOptions(key ?? "", text).filter((each) => each.label !== word),
      )
    : null;
}
