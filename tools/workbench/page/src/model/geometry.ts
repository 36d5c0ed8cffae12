// Places on the grid, as include/galvo/sketch.hpp has them.

import type { Cell, Pin, Place } from "../api";
import { wordsOf } from "../text/parse";

/** The side of a square, in pixels. */
export const square = 20;

export const plus = (a: Cell, b: Cell) => ({ x: a.x + b.x, y: a.y + b.y });
export const minus = (a: Cell, b: Cell) => ({ x: a.x - b.x, y: a.y - b.y });
export const times = (k: number, { x, y }: Cell) => ({ x: k * x, y: k * y });
export const same = (a: Cell, b: Cell) => a.x === b.x && a.y === b.y;
export const distance = (a: Cell, b: Cell) => Math.hypot(a.x - b.x, a.y - b.y);
export const snapped = ({ x, y }: Cell) => ({ x: Math.round(x), y: Math.round(y) });

export const upright = (at: Cell): Place => ({ at, turns: 0, flipped: false });

export function oriented({ x, y }: Cell, { turns, flipped }: Place) {
  let own = { x: flipped ? -x : x, y };
  for (let k = 0; k < turns; ++k) own = { x: -own.y, y: own.x };
  return own;
}

/** The way that the symbol of node 0 leaves a pin. An earth never lies on its side. */
export const groundWay = ({ mechanical, way }: Pin) => (mechanical || way.x === 0 ? way : { x: 0, y: 1 });

export function readPlace(written: string): Place | undefined {
  const [, x, y, degrees = "0", flip] =
    /^(-?\d{1,4}) (-?\d{1,4})(?: (-?\d{1,4}))?( flip)?$/i.exec(wordsOf(written).join(" ")) ?? [];
  if (!x || !y || +degrees % 90 !== 0) return undefined;
  return { at: { x: +x, y: +y }, turns: (((+degrees / 90) % 4) + 4) % 4, flipped: flip !== undefined };
}

export const writePlace = ({ at, turns, flipped }: Place) =>
  `${at.x} ${at.y}${turns ? ` ${90 * turns}` : ""}${flipped ? " flip" : ""}`;

export function distanceToPath(point: Cell, corners: Cell[]) {
  const pieces = corners.slice(1).map((to, k) => {
    const from = corners[k]!;
    const [along, off] = [minus(to, from), minus(point, from)];
    const share = (along.x * off.x + along.y * off.y) / (along.x ** 2 + along.y ** 2 || 1);
    return distance(off, times(Math.min(Math.max(share, 0), 1), along));
  });
  return Math.min(...pieces);
}

export function least<Item>(items: Item[], size: (item: Item) => number) {
  return items.reduce<Item | undefined>(
    (best, each) => (best === undefined || size(each) < size(best) ? each : best),
    undefined,
  );
}

/** As the points of a polyline. */
export const inPixels = (cells: Cell[]) => cells.map(({ x, y }) => `${x * square},${y * square}`).join(" ");
