// The parts and wires of a netlist. src/graphics/sketch/placed_picture.cpp draws the same for `draw`.

import { computed } from "@preact/signals";
import type { Cell } from "../api";
import { picked } from "../model/actions";
import { brief, caption, contactsOf, reachOf, type Contact, type Part } from "../model/board";
import { distance, groundWay, inPixels, plus, square, times } from "../model/geometry";
import { board, faulty, nets } from "../model/live";
import { namesReadBy } from "../model/names";
import { probed } from "../model/probes";
import { dotsOf, plainWires, type Net } from "../model/wires";
import { library, selected } from "../state";
import { Layer } from "./Layer";
import { memo } from "./memo";
import { Symbol } from "./Symbol";
import { dragged } from "./tools";

export interface Marks {
  part: Part;
  chosen: boolean;
  wrong: boolean;
  watched: boolean;
}

/** Gives what marks each part: whether it is selected, has a mistake, or is probed. */
export const marker = computed(() => {
  const [chosen, wrong, watched] = [
    new Set(selected.value),
    faulty.value,
    new Set([...probed.value].flatMap(namesReadBy)),
  ];
  const of = (part: Part): Marks => ({
    part,
    chosen: chosen.has(part.name),
    wrong: wrong.has(part.name),
    watched: watched.has(part.name),
  });
  return { watched, of };
});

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

function PartView(marks: Marks) {
  const { part } = marks;
  const contacts = contactsOf(part);
  const [centre, reach] = [times(square, part.place.at), times(square, reachOf(part))];
  const value = caption(part);
  const height = value ? 15 : 0;
  const above = contacts.every(({ way, at }) => way.y >= 0 || Math.abs(at.x - part.place.at.x) >= 2);
  // A label leans away from a wire that goes up on one side.
  const lean = contacts.reduce((sum, { way, at }) => sum + (way.y < 0 ? at.x - part.place.at.x : 0), 0);
  // One beside it is on the right, unless only that side has a wire.
  const side = contacts.reduce((sum, { way, at }) => sum + (at.y === part.place.at.y ? way.x : 0), 0) > 0 ? -1 : 1;
  const { x, y } = above
    ? { x: centre.x - (lean * square) / 2, y: centre.y - reach.y - 9 - height }
    : { x: centre.x + side * (reach.x + 8), y: centre.y + 5 - height / 2 };
  return (
    <g data-part={part.name} text-anchor={above ? "middle" : side > 0 ? "start" : "end"}>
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
}

/** Each edit makes every part anew, though few look different. */
const looks = ({ part, ...marks }: Marks) => JSON.stringify([marks, part.place, part.nodes, caption(part)]);
const StablePart = memo(PartView, (a, b) => a.part.symbol?.svg === b.part.symbol?.svg && looks(a) === looks(b));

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

const StableNet = memo(NetView, (a, b) => a.watched === b.watched && JSON.stringify(a.net) === JSON.stringify(b.net));

function PickedWire() {
  const own = picked.value;
  if (!own || "bond" in own) return null;
  const isOwn = ({ part, terminal }: Pick<Contact, "part" | "terminal">) =>
    part === own.part && terminal === own.terminal;
  const wire = nets.value.flatMap((net) => net.wires).find(isOwn);
  const pin = board.value.parts.flatMap(contactsOf).find(isOwn);
  const stub = pin ? [pin.at, { x: pin.at.x + groundWay(pin).x, y: pin.at.y + groundWay(pin).y }] : [];
  return <polyline class="picked" points={inPixels(wire?.corners ?? stub)} />;
}

const Group = memo(({ parts, own, marks }: { parts: Part[]; own: Net[]; marks: typeof marker.value }) => {
  return (
    <>
      <g>
        {parts.map((part) => (
          <StablePart key={part.name} {...marks.of(part)} />
        ))}
      </g>
      <g>
        {own.map((net) => (
          <StableNet key={net.node} net={net} watched={marks.watched.has(net.node)} />
        ))}
      </g>
    </>
  );
});

const isDragging = computed(() => dragged.value !== null);

/** What a drag leaves, what it carries whole, and the nodes that it stretches. */
const sorted = computed(() => {
  const moving = new Set(isDragging.value ? selected.value : []);
  const share = ({ contacts }: Net) => contacts.filter(({ part }) => moving.has(part)).length / contacts.length;
  const group = (carried: boolean) => ({
    parts: board.value.parts.filter(({ name }) => moving.has(name) === carried),
    own: nets.value.filter((net) => share(net) === Number(carried)),
  });
  return {
    moving,
    still: group(false),
    carried: group(true),
    stretched: nets.value.filter((net) => share(net) % 1 > 0),
  };
});

export function Schematic() {
  const { moving, still, carried, stretched } = sorted.value;
  const by = dragged.value ?? { x: 0, y: 0 };
  const stretch = (net: Net) => {
    const contacts = net.contacts.map((each) => (moving.has(each.part) ? { ...each, at: plus(each.at, by) } : each));
    return { ...net, contacts, wires: plainWires(contacts) };
  };
  return (
    <>
      <Layer>
        <PickedWire />
        <Group marks={marker.value} {...still} />
      </Layer>
      <Layer shift={by}>
        <Group marks={marker.value} {...carried} />
      </Layer>
      <Layer>
        <Group marks={marker.value} parts={[]} own={stretched.map(stretch)} />
      </Layer>
    </>
  );
}
