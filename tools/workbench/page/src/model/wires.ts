// The server routes the wires. Until it has, a node whose pins have changed gets plain ones.

import type { Cell, Wire } from "../api";
import { contactsOf, type Contact, type Part } from "./board";
import { distance, least } from "./geometry";

export interface Net {
  node: string;
  contacts: Contact[];
  wires: Wire[];
  /** Whether it is on only one terminal. */
  loose: boolean;
}

export type Routes = Map<string, { outline: string; wires: Wire[] }>;

function contactsByNode(parts: Part[]) {
  const nodes = new Map<string, Contact[]>();
  for (const contact of parts.flatMap(contactsOf)) {
    if (contact.node === "0") continue;
    const key = contact.node || `${contact.part} ${contact.terminal}`;
    nodes
      .set(key, nodes.get(key) ?? [])
      .get(key)!
      .push(contact);
  }
  return nodes;
}

const outlineOf = (contacts: Contact[]) => contacts.map(({ part, at }) => `${part} ${at.x} ${at.y}`).join();

/** Files the server's wires under the pins that they were routed for. */
export function fileRoutes(parts: Part[], wires: Wire[]): Routes {
  const routes: Routes = new Map(
    [...contactsByNode(parts)].map(([node, all]) => [node, { outline: outlineOf(all), wires: [] }]),
  );
  for (const wire of wires) routes.get(wire.node)?.wires.push(wire);
  return routes;
}

/** With one bend. It leaves the pin the way that it points, unless that leads away. */
export function elbow({ at, way }: Pick<Contact, "at" | "way">, to: Cell) {
  const ahead = way.x * (to.x - at.x) + way.y * (to.y - at.y) >= 0;
  return [at, (way.x !== 0) === ahead ? { x: to.x, y: at.y } : { x: at.x, y: to.y }, to];
}

const sameTerminal = (a: Contact, b: Contact) => a.part === b.part && a.terminal === b.terminal;

export function plainWires(contacts: Contact[]): Wire[] {
  return contacts.flatMap((contact, k) => {
    if (k === 0 || sameTerminal(contact, contacts[k - 1]!)) return [];
    const nearest = least(contacts.slice(0, k), (other) => distance(other.at, contact.at))!;
    const from = least(
      contacts.filter((each) => sameTerminal(each, contact)),
      (each) => distance(each.at, nearest.at),
    )!;
    return [{ node: contact.node, part: contact.part, terminal: contact.terminal, corners: elbow(from, nearest.at) }];
  });
}

export function netsOf(parts: Part[], routes: Routes): Net[] {
  return [...contactsByNode(parts)].map(([node, contacts]) => {
    const routed = routes.get(node);
    const wires = routed?.outline === outlineOf(contacts) ? routed.wires : plainWires(contacts);
    return { node, contacts, wires, loose: contacts.every((each) => sameTerminal(each, contacts[0]!)) };
  });
}

/** Where three ways meet. */
export function dotsOf({ contacts, wires }: Net) {
  const ways = new Map(contacts.map(({ at }) => [`${at.x} ${at.y}`, { at, count: 1 }]));
  for (const { corners } of wires) {
    if (distance(corners[0]!, corners.at(-1)!) === 0) continue;
    for (const at of [corners[0]!, corners.at(-1)!]) {
      const key = `${at.x} ${at.y}`;
      ways.set(key, { at, count: (ways.get(key)?.count ?? 2) + 1 });
    }
  }
  return [...ways.values()].filter(({ count }) => count >= 3).map(({ at }) => at);
}
