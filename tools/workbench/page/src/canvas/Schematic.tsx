// The parts and wires of a netlist. src/graphics/sketch/placed_picture.cpp draws the same for `draw`.

import type { Cell } from "../api";
import { picked } from "../model/actions";
import { brief, caption, contactsOf, reachOf, type Contact, type Part } from "../model/board";
import { distance, groundWay, inPixels, square, times } from "../model/geometry";
import { faulty } from "../model/live";
import { namesReadBy } from "../model/names";
import { probed } from "../model/probes";
import { dotsOf, type Net } from "../model/wires";
import { library, selected } from "../state";
import { memo } from "./memo";
import { Symbol } from "./Symbol";
import { shownNets, shownParts } from "./tools";

export interface Marks {
  part: Part;
  chosen: boolean;
  wrong: boolean;
  watched: boolean;
}

/** Gives what marks each part: whether it is selected, has a mistake, or is probed. */
export function marker() {
  const chosen = new Set(selected.value);
  const watched = new Set([...probed.value].flatMap(namesReadBy));
  return {
    watched,
    of: (part: Part): Marks => ({
      part,
      chosen: chosen.has(part.name),
      wrong: faulty.value.has(part.name),
      watched: watched.has(part.name),
    }),
  };
}

/** What is lit when a part is pointed at or selected. */
export function Halo({ part, chosen, wrong, watched }: Marks) {
  const [{ x, y }, reach] = [times(square, part.place.at), times(square, reachOf(part))];
  return (
    <>
      <rect
        class={`halo${chosen ? " chosen" : ""}${wrong ? " wrong" : ""}`}
        x={x - reach.x - 5}
        y={y - reach.y - 5}
        width={2 * reach.x + 10}
        height={2 * reach.y + 10}
        rx="7"
      />
      {watched && <path class="probed" d={`M${x + reach.x - 12} ${y + reach.y + 2}h4l2.5-5 4 10 2.5-5h4`} />}
    </>
  );
}

function Ground({ contact }: { contact: Contact }) {
  const { x, y } = groundWay(contact);
  const turns = y > 0 ? 0 : x < 0 ? 1 : y < 0 ? 2 : 3;
  return (
    <Symbol svg={contact.mechanical ? library.wall : library.earth} place={{ at: contact.at, turns, flipped: false }} />
  );
}

const PartView = memo((marks: Marks) => {
  const { part } = marks;
  const contacts = contactsOf(part);
  const [centre, reach] = [times(square, part.place.at), times(square, reachOf(part))];
  const value = caption(part);
  const height = value ? 15 : 0;
  const above = contacts.every(({ way, at }) => way.y >= 0 || Math.abs(at.x - part.place.at.x) >= 2);
  // A label leans away from a wire that goes up on one side.
  const lean = contacts.reduce((sum, { way, at }) => sum + (way.y < 0 ? at.x - part.place.at.x : 0), 0);
  const { x, y } = above
    ? { x: centre.x - (lean * square) / 2, y: centre.y - reach.y - 9 - height }
    : { x: centre.x + reach.x + 8, y: centre.y + 5 - height / 2 };
  return (
    <g data-part={part.name} text-anchor={above ? "middle" : "start"}>
      <Halo {...marks} />
      <Symbol svg={part.symbol!.svg} place={part.place} />
      {contacts.map((contact) => contact.node === "0" && <Ground contact={contact} />)}
      {contacts.map(({ at, terminal }) => (
        <circle class="pin" data-pin={terminal} cx={at.x * square} cy={at.y * square} r="4" />
      ))}
      <text class="name" x={x} y={y}>
        {brief(part.name, 24)}
      </text>
      <text class="value" x={x} y={y + 15}>
        {value}
      </text>
    </g>
  );
});

/** Beside the middle of its longest piece of wire, and at each pin that no wire could reach. */
function namePlaces({ wires, contacts }: Net) {
  const pieces = wires.flatMap(({ corners }) => corners.slice(1).map((to, k): [Cell, Cell] => [corners[k]!, to]));
  const worth = ([a, b]: [Cell, Cell]) => distance(a, b) * (a.y === b.y ? 3 : 1);
  const [a, b] = pieces.sort((one, other) => worth(other) - worth(one))[0] ?? [contacts[0]!.at, contacts[0]!.at];
  const cut = wires
    .filter(({ corners }) => corners.length < 2)
    .map(({ corners }) => ({ ...corners[0]!, level: false }));
  return [{ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2, level: a.y === b.y && a.x !== b.x }, ...cut];
}

function NetView({ net, watched }: { net: Net; watched: boolean }) {
  const named = net.contacts[0]!.node !== "" && (watched || !/^n\d+$/.test(net.node) || !net.loose);
  return (
    <g data-node={net.node} class={watched ? "net watched" : "net"}>
      {net.wires.map(({ corners }) => (
        <polyline points={inPixels(corners)} />
      ))}
      {(net.loose ? net.contacts.map(({ at }) => at) : dotsOf(net)).map(({ x, y }) => (
        <circle class={net.loose ? "loose" : "dot"} cx={x * square} cy={y * square} r={net.loose ? 3.5 : 3} />
      ))}
      {named &&
        namePlaces(net).map(({ x, y, level }) => (
          <text
            x={x * square + (level ? 0 : 6)}
            y={y * square - (level ? 6 : 2)}
            text-anchor={level ? "middle" : "start"}
          >
            {brief(net.node, 20)}
          </text>
        ))}
    </g>
  );
}

/** A drag draws again only the nodes that it changes. */
const StableNet = memo(NetView, (a, b) => a.watched === b.watched && JSON.stringify(a.net) === JSON.stringify(b.net));

function PickedWire() {
  const own = picked.value;
  if (!own || "bond" in own) return null;
  const isOwn = ({ part, terminal }: Pick<Contact, "part" | "terminal">) =>
    part === own.part && terminal === own.terminal;
  const wire = shownNets.value.flatMap((net) => net.wires).find(isOwn);
  const pin = shownParts.value.flatMap(contactsOf).find(isOwn);
  const stub = pin ? [pin.at, { x: pin.at.x + groundWay(pin).x, y: pin.at.y + groundWay(pin).y }] : [];
  return <polyline class="picked" points={inPixels(wire?.corners ?? stub)} />;
}

export function Schematic() {
  const marks = marker();
  return (
    <>
      <PickedWire />
      <g>
        {shownParts.value.map((part) => (
          <PartView key={part.name} {...marks.of(part)} />
        ))}
      </g>
      <g>
        {shownNets.value.map((net) => (
          <StableNet key={net.node} net={net} watched={marks.watched.has(net.node)} />
        ))}
      </g>
    </>
  );
}
