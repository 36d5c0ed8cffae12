// The plane of s, in a form that stays legible in a small view and holds still under a slider.

import type { Cell } from "../api";

/** A pole that is this many times as far out as all the slower ones would crush them into the origin. */
const farOut = 30;

function roundUp(value: number) {
  const decade = 10 ** Math.floor(Math.log10(value));
  return Number(([1, 2, 5, 10].find((digit) => digit * decade >= value)! * decade).toPrecision(1));
}

/** How far the plane reaches from its origin. */
function reachOf(poles: Cell[]) {
  const sizes = poles
    .map(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)))
    .filter((size) => size > 0)
    .sort((a, b) => a - b);
  return roundUp(1.1 * (sizes.find((size, k) => (sizes[k + 1] ?? Infinity) > farOut * size) ?? 1));
}

const brief = (value: number) => (value >= 1e5 || value < 1e-3 ? value.toExponential().replace("+", "") : value);

/** A pole that is off the plane is an arrowhead at its edge. */
export function Poles({ poles }: { poles: Cell[] }) {
  const reach = reachOf(poles);
  const origin = poles.some(({ x }) => x > 0.2 * reach) ? 50 : 80;
  const within = (share: number) => `${Math.min(Math.max(share, 0), 100)}%`;
  return (
    <svg class="plane" role="img" aria-label="The poles in the complex plane">
      <rect x={`${origin}%`} width={`${100 - origin}%`} height="100%" />
      <line x2="100%" y1="50%" y2="50%" />
      <line x1={`${origin}%`} x2={`${origin}%`} y2="100%" />
      <text y="50%" dy="17">
        −{brief(reach)} rad/s
      </text>
      <text x={`${origin}%`} dx="4" dy="11">
        {brief(reach)}j
      </text>
      {poles.map(({ x, y }) => (
        <svg x={within(origin + (origin * x) / reach)} y={within(50 - (50 * y) / reach)} class={x > 0 ? "growing" : ""}>
          {Math.max(Math.abs(x), Math.abs(y)) > reach ? (
            <path d="M-8-4l5 4-5 4M-13-4l5 4-5 4" transform={`rotate(${(Math.atan2(-y, x) * 180) / Math.PI})`} />
          ) : (
            <path d="M-4-4l8 8M-4 4l8-8" />
          )}
        </svg>
      ))}
    </svg>
  );
}
