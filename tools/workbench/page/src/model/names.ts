// New names, and the renaming of nodes and parts wherever the text uses them.

import { library } from "../state";
import type { Edit } from "../text/edit";
import { numeral } from "../text/numbers";
import { inScope, valueOf, wordsOf, type Element } from "../text/parse";
import { nodeKey } from "./board";

const nodeLists = /^(nodes|heat)$/i;
const partLists = /^(from|to|inductors|parts|body|over)$/i;
const noFormula = /^(name|of|file|unit|draw-at|library|axis|axes)$/i;

const ofNodes = new Set(["a", ...library.domains.flatMap(({ signals }) => [signals[0], signals[2]])]);
const ofParts = new Set([
  ...library.domains.flatMap(({ signals }) => signals),
  ...wordsOf("power loss stored effort displacement angle y z previous"),
]);

export const nodesIn = (element: Element) => wordsOf(`${valueOf(element, "nodes")} ${valueOf(element, "heat")}`);

/** Gives a function that makes a name which nothing has, such as R3. */
export function nameMaker(root: Element) {
  const taken = new Set(
    inScope(root)
      .flatMap((each) => [each.name, ...nodesIn(each)])
      .map((name) => name.toLowerCase()),
  );
  return (letter: string) => {
    let count = 1;
    while (taken.has(`${letter}${count}`.toLowerCase())) ++count;
    taken.add(`${letter}${count}`.toLowerCase());
    return `${letter}${count}`;
  };
}

/** Changes each name that a formula gives to a function, as in v(a, b). */
export function mapArguments(formula: string, change: (name: string, call: string) => string) {
  return formula.replace(/([\p{L}_]+)(\s*\()([^()]*)(?=\))/gu, (_, call: string, open: string, inside: string) => {
    return call + open + inside.replace(/[^\s,]+/g, (name) => change(name, call.toLowerCase()));
  });
}

export function namesReadBy(formula: string) {
  const names: string[] = [];
  mapArguments(formula, (name, call) => (ofNodes.has(call) || ofParts.has(call) ? (names.push(name), name) : name));
  return names;
}

/** Changes each name that stands by itself in a formula, but for functions and the units of numbers. */
function mapValues(formula: string, change: (name: string) => string) {
  const words = new RegExp(String.raw`${numeral.source}|(?<name>[\p{L}_][\p{L}\d_.]*)(?<call>\s*\()?`, "giu");
  return formula.replace(words, (all: string, ...rest: unknown[]) => {
    const { name, call } = rest.at(-1) as { name?: string; call?: string };
    return name && !call ? change(name) : all;
  });
}

/** Whether an attribute may be a law, in which a variable of the part hides any other of its name. */
const mayBeLaw = (tag: string, key: string) =>
  key !== "value" && !/^(instance|body|point|marker|coordinate|signal|sampled|probe|measure)$/.test(tag);
const isLawVariable = (name: string) => /^([efipqvxT]\d*|heat|impulse)$/.test(name) || ofParts.has(name);

function rewrite(
  edit: Edit,
  lists: RegExp,
  inList: (name: string) => string,
  inFormula: (formula: string, isLaw: boolean) => string,
) {
  const changed = (tag: string, key: string, value: string) =>
    lists.test(key)
      ? value.replace(/[^\s,]+/g, inList)
      : noFormula.test(key)
        ? value
        : inFormula(value, mayBeLaw(tag, key));
  for (const element of inScope(edit.root)) {
    for (const key of element.attributes.keys()) {
      const value = edit.get(element, key);
      const next = changed(element.tag, key, value);
      if (next !== value) edit.set(element, key, next);
    }
  }
  for (const { tag, attributes } of edit.added) {
    for (const [key, value] of Object.entries(attributes)) attributes[key] = changed(tag, key, value);
  }
}

export function renameNode(edit: Edit, old: string, name: string) {
  const change = (word: string) => (nodeKey(word, edit.root) === old ? name : word);
  // Of a node and a part with one name, flux() reads the part.
  const isPart = edit.root.children.some((each) => each.name === old && each.attributes.has("nodes"));
  rewrite(edit, nodeLists, change, (formula) =>
    mapArguments(formula, (word, call) => (ofNodes.has(call) && !(isPart && call === "flux") ? change(word) : word)),
  );
  // A probe of ground shows nothing, and two of one name are an error.
  const seen = new Set<string>();
  for (const probe of edit.root.children.filter((each) => each.tag === "probe" && !each.name)) {
    const value = edit.get(probe, "value");
    if (seen.has(value) || /^\w+\(0\)$/.test(value)) edit.remove(probe);
    seen.add(value);
  }
}

export function renamePart(edit: Edit, element: Element, name: string) {
  const old = element.name;
  const change = (word: string) => (word === old || word.startsWith(`${old}.`) ? name + word.slice(old.length) : word);
  const isNode = inScope(edit.root).some((each) => nodesIn(each).includes(old));
  const inCall = (word: string, call: string) =>
    ofParts.has(call) && !(isNode && ofNodes.has(call) && call !== "flux") ? change(word) : word;
  // A formula reads a coordinate or a signal by its name alone, and what is in an instance as "C.out".
  const isValue = /^(coordinate|signal|sampled)$/.test(element.tag);
  const alone = (word: string) => (isValue || word !== old ? change(word) : word);
  // A law that the change could give another meaning is left, so at worst it shows a mistake.
  const isHidden = isValue && [old, name].some(isLawVariable);
  rewrite(edit, partLists, change, (formula, isLaw) =>
    mapValues(mapArguments(formula, inCall), isLaw && isHidden ? (word) => word : alone),
  );
  if (element.tag === "coordinate") renameNode(edit, old, name);
  // The `on` of a switch is a resistance.
  for (const each of inScope(edit.root)) {
    if (each.tag !== "switch" && edit.get(each, "on") === old) edit.set(each, "on", name);
  }
  edit.set(element, "name", name);
}

/** Makes two nodes one. Ground keeps its name, and then a name that the user has chosen. Gives that name. */
export function mergeNodes(edit: Edit, a: string, b: string) {
  const isCoordinate = (node: string) =>
    edit.root.children.some(
      (each) => each.name === node && !each.attributes.has("nodes") && each.tag !== "param" && each.tag !== "probe",
    );
  const rank = (node: string) =>
    node === "0" ? -2 : isCoordinate(node) ? -1 : Number(/^n(\d+)$/.exec(node)?.[1] ?? 0);
  const [kept, lost] = rank(a) < rank(b) ? [a, b] : [b, a];
  if (kept !== lost) renameNode(edit, lost, kept);
  return kept;
}
