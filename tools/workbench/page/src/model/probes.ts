// What can be probed at a part or a node, and turning a probe on and off.

import { computed } from "@preact/signals";
import { library, parsed } from "../state";
import { edit } from "../text/edit";
import { inScope, valueOf, type Element } from "../text/parse";
import { infoOf, nodesOf } from "./board";

export interface Probe {
  label: string;
  formula: string;
}

const bare = (formula: string) => formula.replace(/\s/g, "");

const probeElements = computed(() => parsed.value.root?.children.filter((each) => each.tag === "probe") ?? []);

export const probed = computed(() => new Set(probeElements.value.map((each) => bare(valueOf(each, "value")))));

export const isProbed = (formula: string) => probed.value.has(bare(formula));

export function toggleProbe(formula: string) {
  edit((own) => {
    const there = probeElements.value.filter((each) => bare(valueOf(each, "value")) === bare(formula));
    // That across a part is a difference, and stays in kelvin.
    const isTemperature = inScope(own.root).some((each) =>
      nodesOf(each, own.root).some((node) => formula === `temperature(${node})`),
    );
    there.forEach((each) => own.remove(each));
    if (there.length === 0) own.add("probe", { value: formula, ...(isTemperature && { unit: "degC" }) });
  });
}

/** That of the terminal on these nodes which fits the fewest. */
function domainAt(nodes: string[], others: string[][] = []) {
  const root = parsed.value.root!;
  const fits = inScope(root).flatMap((element) =>
    nodesOf(element, root).map((node, k) =>
      node !== "0" && nodes.includes(node) ? (infoOf(element)?.terminals[k]?.domains ?? []) : [],
    ),
  );
  const [fewest] = [...others, ...fits].filter((each) => each.length > 0).sort((a, b) => a.length - b.length);
  return library.domains.find(({ name }) => name === fewest?.[0]) ?? library.domains[0]!;
}

/** The words for the across and the through variable, and for the integral of each if it is worth a probe. */
const quantities: Record<string, string[]> = {
  electrical: ["voltage", "current", "", "charge"],
  translational: ["velocity", "force", "position", ""],
  rotational: ["speed", "torque", "angle", ""],
  thermal: ["temperature", "heat flow", "", ""],
  fluid: ["pressure", "flow", "", "volume"],
  magnetic: ["mmf", "", "", "flux"],
};

function variables(domain: ReturnType<typeof domainAt>, name: string, order: number[]): Probe[] {
  return order
    .map((k) => ({ label: quantities[domain.name]?.[k] ?? "", formula: `${domain.signals[k]}(${name})` }))
    .filter(({ label }) => label);
}

/** The first is the one that a click gives. */
export function probesOfNode(node: string): Probe[] {
  if (!parsed.value.root || !node || node === "0") return [];
  const domain = domainAt([node]);
  return [
    ...variables(domain, node, [2, 0]),
    ...(domain.mechanical ? [{ label: "acceleration", formula: `a(${node})` }] : []),
  ];
}

export function probesOfPart(element: Element): Probe[] {
  const root = parsed.value.root!;
  const info = infoOf(element);
  const of = (...words: string[]) => words.map((label) => ({ label, formula: `${label}(${element.name})` }));
  if (info?.kind === "graph") {
    if (element.tag === "junction") return valueOf(element, "type") === "0" ? of("effort") : of("flow", "displacement");
    return element.tag === "c" ? of("effort", "flow", "displacement") : of("flow", "effort", "momentum");
  }
  if (info?.kind !== "part") return [];
  if (!info.symbol)
    return element.tag === "body"
      ? of("x", "y", "angle")
      : /^(coordinate|pin|slider|rolling)$/.test(element.tag)
        ? of("x", "v")
        : [];
  const nodes = nodesOf(element, root);
  if (info.terminals.length === 0) return [];
  if (info.tag === "op-amp") return probesOfNode(nodes[2] ?? "");
  if (info.terminals.length === 1 || /^(mass|inertia|heat-capacity)$/.test(info.tag))
    return probesOfNode(nodes[0] ?? "");
  const domain = domainAt(nodes.slice(0, 2), [info.terminals[0]!.domains]);
  const shared = inScope(root).some((each) => nodesOf(each, root).includes(element.name));
  const own = variables(domain, element.name, shared ? [1, 3] : /capacitor/.test(info.tag) ? [0, 1, 3] : [1, 0, 2, 3]);
  return domain.name === "thermal" ? own : [...own, ...of("power")];
}
