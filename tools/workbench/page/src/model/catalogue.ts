// What the palette offers, and what a new part starts as.

import { own, type ElementInfo } from "../api";
import { library, parsed } from "../state";
import type { Attributes } from "../text/edit";
import { canonicalTag } from "../text/parse";

const byTag = new Map(library.elements.map((info) => [`${info.kind} ${info.tag.toLowerCase()}`, info]));

/** Of a tag in the kind of file that is open, or of the library's subcircuit that an instance is `of`. */
export function infoFor(written: string, of: string) {
  const tag = canonicalTag(written);
  if (tag === "instance" && of) return byTag.get(`subcircuit ${of}`);
  const key = parsed.peek().kind === "bondgraph" ? `graph ${tag.replace(/^m(..)$/, "$1")}` : `part ${tag}`;
  return byTag.get(key) ?? byTag.get(`other ${tag}`);
}

export interface Offer {
  title: string;
  group: string;
  info: ElementInfo;
  tag: string;
  /** What its name starts with. */
  letter: string;
  attributes: Attributes;
}

/** For each tag: the letter of its name, and its value or else its attributes. They make a first model that moves. */
const starters: Record<string, [string, (string | Attributes)?]> = {
  resistor: ["R", "1 kOhm"],
  capacitor: ["C", "1 uF"],
  inductor: ["L", "100 mH"],
  "voltage-source": ["V", "5 V"],
  "current-source": ["I", "1 mA"],
  "mutual-inductance": ["K", { inductors: "L1 L2", k: "0.9" }],
  switch: ["S", { closed: "t > 1 ms" }],
  diode: ["D"],
  "ideal-diode": ["D"],
  "op-amp": ["U"],
  npn: ["Q"],
  pnp: ["Q"],
  nmos: ["M"],
  pmos: ["M"],
  "transmission-line": ["T", { impedance: "50 Ohm", delay: "1 us" }],
  mass: ["m", "1 kg"],
  spring: ["k", "100 N/m"],
  damper: ["c", "2 N*s/m"],
  inertia: ["J", "0.01 kg*m^2"],
  "torsion-spring": ["kappa", "1 N*m/rad"],
  "torsion-damper": ["b", "0.02 N*m*s/rad"],
  "force-source": ["F", "10 N"],
  "torque-source": ["tau", "1 N*m"],
  "motion-source": ["X", { velocity: "0.1" }],
  friction: ["Fr", "1"],
  inerter: ["b", "1"],
  "end-stop": ["stop", { stiffness: "1e5", max: "0.05" }],
  "rigid-stop": ["stop", { max: "0.05" }],
  transformer: ["T", "2"],
  gear: ["G", "2"],
  lever: ["lever", "2"],
  rack: ["rack", "50 mm"],
  gyrator: ["GY", "1"],
  galvanometer: ["G", "12 mWb"],
  motor: ["M", "0.1 N*m/A"],
  "voice-coil": ["Bl", "8 N/A"],
  solenoid: ["S", { inductance: "100 mH / (1 + (x / 5 mm)^2)" }],
  "plate-capacitor": ["C", { capacitance: "10 pF / (1 - x / 1 mm)" }],
  "heat-capacity": ["C", { value: "100 J/K", T0: "20 degC" }],
  "thermal-resistance": ["R", "2 K/W"],
  radiation: ["rad", "5e-10 W/K^4"],
  "temperature-source": ["T", "20 degC"],
  "heat-source": ["Q", "10 W"],
  "fluid-resistance": ["R", "1e8 Pa*s/m^3"],
  "fluid-capacitance": ["C", "1e-8 m^3/Pa"],
  "fluid-inertance": ["I", "1e6 kg/m^4"],
  orifice: ["orifice", "1e-5"],
  tank: ["tank", "1e-6 m^3/Pa"],
  "pressure-source": ["p", "1 bar"],
  "flow-source": ["Q", "0.1 L/s"],
  piston: ["piston", "10 cm^2"],
  winding: ["N", "100"],
  reluctance: ["R", "1e6 A/Wb"],
  "air-gap": ["gap", { reluctance: "1e6 A/Wb * (1 - x / 2 mm)" }],
};

/** Where the table is silent, each attribute that a part needs is one of its unit. */
function starter(info: ElementInfo): Pick<Offer, "letter" | "attributes"> {
  const [letter, given] = own(starters, info.tag) ?? [info.tag.replaceAll("-", "_")];
  if (given) return { letter, attributes: typeof given === "string" ? { value: given } : given };
  const needed = info.attributes.filter(({ name, needed }) => needed && name !== "name" && name !== "nodes");
  return {
    letter,
    attributes: Object.fromEntries(needed.map(({ name, unit }) => [name, info.symbol ? `1 ${unit}`.trim() : ""])),
  };
}

function groupOf({ kind, symbol, terminals }: ElementInfo) {
  if (kind === "subcircuit") return "library";
  if (!symbol) return "mechanism";
  const [first = "electrical", last = first] = [terminals[0], terminals.at(-1)].map((each) => each?.domains[0]);
  return first === last ? first : "between domains";
}

function partOffer(info: ElementInfo): Offer {
  const offer = { title: info.tag.replaceAll("-", " "), group: groupOf(info), info, tag: info.tag, ...starter(info) };
  return info.kind === "subcircuit" ? { ...offer, tag: "instance", attributes: { of: info.tag } } : offer;
}

function waveOffers(): Offer[] {
  const source = partOffer(byTag.get("part voltage-source")!);
  return [
    { ...source, title: "sine source", attributes: { value: "5 V * sin(2 * pi * 100 Hz * t)" } },
    { ...source, title: "square source", attributes: { value: "pulse(0 V, 5 V, 0, 0, 0, 5 ms, 10 ms)" } },
  ];
}

const groups = [...library.domains.map((each) => each.name), "between domains", "library", "mechanism"];
const commonest = [
  "resistor",
  "capacitor",
  "inductor",
  "voltage-source",
  "current-source",
  "switch",
  "diode",
  "op-amp",
];
const rank = ({ group, tag }: Offer) =>
  groups.indexOf(group) - (commonest.includes(tag) ? 1 / (2 + commonest.indexOf(tag)) : 0);

export const netlistOffers = [
  ...library.elements.filter(({ kind }) => kind === "part" || kind === "subcircuit").map(partOffer),
  ...waveOffers(),
].sort((a, b) => rank(a) - rank(b));

const graphTitles: Record<string, string> = {
  Se: "effort source",
  Sf: "flow source",
  R: "resistor",
  C: "capacitor",
  I: "inertia",
  TF: "transformer",
  GY: "gyrator",
};

export const graphOffers = library.elements
  .filter(({ kind, tag }) => kind === "graph" && tag !== "bond")
  .flatMap((info): Offer[] => {
    const common = { group: "bond graph", info, tag: info.tag };
    if (info.tag !== "junction")
      return [{ ...common, title: graphTitles[info.tag] ?? info.tag, letter: info.tag, attributes: { value: "1" } }];
    return ["0", "1"].map((type) => ({
      ...common,
      title: `${type}-junction`,
      letter: type === "0" ? "e" : "f",
      attributes: { type },
    }));
  });

/** The best first: by its name, and then by its law or its group. */
export function search(offers: Offer[], query: string) {
  const wanted = query.trim().toLowerCase().replaceAll("-", " ");
  const score = (offer: Offer) => {
    const title = offer.title.toLowerCase().replaceAll("-", " ");
    const about = `${title} ${offer.group} ${offer.info.summary.toLowerCase()}`;
    const tests = [
      title === wanted || (offer.info.kind === "graph" && offer.tag.toLowerCase() === wanted),
      title.startsWith(wanted),
      title.includes(wanted),
      wanted.split(" ").every((word) => about.includes(word)),
    ];
    return tests.indexOf(true);
  };
  return offers.filter((each) => score(each) >= 0).sort((a, b) => score(a) - score(b));
}
