// The numbers in the text that a slider can move.

import { isPart, valueOf, wordsOf, type Parsed, type Range } from "./parse";

export interface Numeral extends Range {
  /** It stays the same while the text changes round it. */
  key: string;
  /** The attribute or the card that it is in. */
  owner: string;
  part: string;
  label: string;
  value: number;
  unit: string;
  /** What must follow a new number that takes its place: the k of 4k7. */
  suffix: string;
  /** Whether it has a slider without being asked for. */
  usual: boolean;
  whole: boolean;
}

/** Such as mV or m^-2, but not the name of a function. */
const factor = String.raw`[\p{L}°%][\p{L}\d²³]*(?:\^-?\d+)?(?![\p{L}\d_(])`;
const unitPattern = String.raw` ?${factor}(?:[*·/](?!t\b|pi\b)(?:${factor}|\(${factor}(?:[*·/]${factor})*\)))*`;

/** Not the digits of a name, of a power, or of a code such as 4k7 or 0,47. Then its unit. */
export const numeral = new RegExp(
  String.raw`(?<![\p{L}\d_.^]|\^-|\d,)((?:^-)?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(?![\d.]|,\d|[a-z]\d)(${unitPattern})?`,
  "giu",
);

const noQuantity = /^(name|nodes|draw-at|of|type|heat|inductors|domains?|body|from|to|closed0|rotation)$/i;

/** A whole value such as 4k7, 4R7 or 0,47 µF. */
const code = /^(\d+)([kKMRmunp,])(\d+)( ?\p{L}\S*)?$/u;

function numeralsIn(text: string, { from, to }: Range, owner: string, part: string, label: string): Numeral[] {
  const [, before, mark = "", after, unit = ""] = code.exec(text.slice(from, to)) ?? [];
  if (mark) {
    const [value, suffix] = [Number(`${before}.${after}`), mark.replace(/[R,]/, "")];
    return [
      {
        from,
        to: to - unit.length,
        key: `${owner}#0`,
        owner,
        part,
        label,
        value,
        unit: unit.trim(),
        suffix,
        usual: true,
        whole: false,
      },
    ];
  }
  return [...text.slice(from, to).matchAll(numeral)].map((match, k, all) => ({
    from: from + match.index,
    to: from + match.index + match[1]!.length,
    key: `${owner}#${k}`,
    owner,
    part,
    label: k > 0 && all.length > 1 ? `${label} (${k + 1})` : label,
    value: Number(match[1]),
    unit: match[2]?.trim() ?? "",
    suffix: "",
    usual: match.index === 0 && (match[2] !== undefined || match[0].length === to - from),
    whole: false,
  }));
}

/** The values on each card of a part, after its nodes, and each that `.param` sets. */
function numeralsInDeck(text: string) {
  const cards =
    /\n(?:([rlcvik]\S*)(?:[ \t]+\S+){2}|([eg]\S*)(?:[ \t]+\S+){4}|([fh]\S*)(?:[ \t]+\S+){3})[ \t]+(?:dc[ \t]+)?([^;\n]*[^;\s])/dgi;
  const settings = /(?<=\n\.param\b.*)\b(\w+)[ \t]*=[ \t]*([^\s;]+)/dgi;
  const seen = new Map<string, number>();
  return [...text.matchAll(cards), ...text.matchAll(settings)].flatMap((match) => {
    const name = match.slice(1).find(Boolean)!;
    const [from, to] = match.indices!.at(-1)!;
    // Each subcircuit may have a part of this name.
    const owner = `${name}${"'".repeat(seen.get(name) ?? 0)}`;
    seen.set(name, (seen.get(name) ?? 0) + 1);
    return numeralsIn(text, { from, to }, owner, owner, owner);
  });
}

export const ownerKey = (tag: string, name: string, key: string) => `${tag} ${name}.${key}`;

/** Parameters come first. */
export function numeralsOf({ text, kind, root }: Parsed): Numeral[] {
  if (kind === "deck") return numeralsInDeck(text);
  const all = root?.children ?? [];
  const counts = all
    .filter((each) => each.tag === "repeat")
    .flatMap((each) => wordsOf(`${valueOf(each, "from")} ${valueOf(each, "to")}`.replace(/\W/g, " ")));
  return [...all.filter((each) => each.tag === "param"), ...all.filter(isPart)].flatMap((element) =>
    [...element.attributes]
      .filter(([key]) => !noQuantity.test(key))
      .flatMap(([key, range]) => {
        const label = key === "value" ? element.name : `${element.name}.${key}`;
        const whole = element.tag === "param" && counts.includes(element.name);
        return numeralsIn(text, range, ownerKey(element.tag, element.name, key), element.name, label).map((each) => ({
          ...each,
          whole,
        }));
      }),
  );
}
