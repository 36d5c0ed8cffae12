// The canvas is a stack of pictures. A browser paints all of one again when any of it changes, so what a
// drag moves is kept apart from what it leaves.

import type { ComponentChildren } from "preact";
import type { Cell } from "../api";
import { minus, square, times } from "../model/geometry";
import { canvasSize, viewport } from "./tools";

/** Where the board's origin is on the canvas, in pixels. */
export const origin = () =>
  minus(times(0.5, canvasSize.value), times(square * viewport.value.scale, viewport.value.centre));

/** A `shift`, in squares, moves it with no painting. */
export function Layer({ shift = { x: 0, y: 0 }, children }: { shift?: Cell; children: ComponentChildren }) {
  const { scale } = viewport.value;
  const [{ x, y }, by] = [origin(), times(square * scale, shift)];
  return (
    <svg aria-hidden="true" style={{ transform: `translate(${by.x}px, ${by.y}px)` }}>
      <g transform={`translate(${x} ${y}) scale(${scale})`}>{children}</g>
    </svg>
  );
}
