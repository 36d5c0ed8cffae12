// The vertices and bonds of a bond graph, with its causality.

import type { Cell } from "../api";
import { picked } from "../model/actions";
import { caption, reachOf, vertexAt, vertexLabel, type Bond, type Part } from "../model/board";
import { distance, inPixels, minus, plus, square, times } from "../model/geometry";
import { board } from "../model/live";
import { selected } from "../state";
import { Halo, marker, type Marks } from "./Schematic";
import { dragged } from "./tools";

function Vertex(marks: Marks) {
  const { part } = marks;
  const { x, y } = times(square, part.place.at);
  const value = caption(part);
  return (
    <g data-part={part.name} text-anchor="middle" class={part.element.tag === "instance" ? "boxed" : ""}>
      <Halo {...marks} />
      <text class="vertex" x={x} y={y + (value ? -2 : 5)}>
        {vertexLabel(part)}
      </text>
      <text class="value" x={x} y={y + 14}>
        {/^[\d.]+$/.test(value) ? `= ${value}` : value}
      </text>
    </g>
  );
}

/** From the centre of a vertex to where a bond may start. */
function clearance(part: Part, along: Cell) {
  const reach = reachOf(part);
  return Math.min((reach.x + 0.2) / Math.abs(along.x), (reach.y + 0.2) / Math.abs(along.y));
}

/** The half-arrow is below, or to the right. `aside` keeps apart the bonds between the same two vertices. */
function BondView({
  bond,
  ends: [from, to],
  aside,
  chosen,
}: {
  bond: Bond;
  ends: [Part, Part];
  aside: number;
  chosen: boolean;
}) {
  const along = times(1 / (distance(from.place.at, to.place.at) || 1), minus(to.place.at, from.place.at));
  if (along.x === 0 && along.y === 0) return null;
  const side = times(along.x > 0 || (along.x === 0 && along.y < 0) ? 1 : -1, { x: -along.y, y: along.x });
  const tail = plus(plus(from.place.at, times(clearance(from, along), along)), times(aside, side));
  const head = plus(minus(to.place.at, times(clearance(to, along), along)), times(aside, side));
  const { stroke } = bond;
  const end = stroke?.at_head ? head : tail;
  const mark = stroke?.in_conflict ? " conflict" : stroke?.derivative ? " derivative" : "";
  return (
    <g
      class={`bond${mark}`}
      data-bond={`${bond.from} ${bond.to}`}
      data-stroke={stroke ? (stroke.at_head ? "to" : "from") : undefined}
    >
      {chosen && <polyline class="picked" points={inPixels([tail, head])} />}
      <polyline points={inPixels([tail, head, plus(minus(head, times(0.6, along)), times(0.33, side))])} />
      {stroke && <polyline points={inPixels([minus(end, times(0.35, side)), plus(end, times(0.35, side))])} />}
    </g>
  );
}

export function Graph() {
  const marks = marker.value;
  const by = dragged.value;
  const carry = (part: Part) =>
    by && selected.value.includes(part.name)
      ? { ...part, place: { ...part.place, at: plus(part.place.at, by) } }
      : part;
  const shown = { parts: board.value.parts.map(carry), bonds: board.value.bonds };
  const ends = shown.bonds.map(({ from, to }) => [vertexAt(shown, from), vertexAt(shown, to)] as const);
  const chosen = picked.value && "bond" in picked.value ? picked.value.bond : -1;
  return (
    <>
      {shown.parts.map((part) => (
        <Vertex key={part.name} {...marks.of(part)} />
      ))}
      {shown.bonds.map((bond, k) => {
        const [from, to] = ends[k]!;
        const twins = ends.filter((other) => other.includes(from) && other.includes(to));
        const aside = twins.indexOf(ends[k]!) - (twins.length - 1) / 2;
        return from && to && <BondView bond={bond} ends={[from, to]} aside={aside} chosen={k === chosen} />;
      })}
    </>
  );
}
