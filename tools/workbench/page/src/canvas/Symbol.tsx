// A symbol from the server, flipped and turned with its letters kept upright.

import type { Place } from "../api";
import { oriented, square } from "../model/geometry";

interface Drawing {
  shapes: string;
  letters: { x: number; y: number; size: number; text: string; fill: string }[];
}

const drawings = new Map<string, Drawing>();

/** How far the foot of a letter is below its middle, as a share of its size. */
const descent = 0.35;

function drawingOf(svg: string) {
  if (!drawings.has(svg)) {
    const picture = new DOMParser().parseFromString(svg, "text/html").querySelector("svg")!;
    const letters = [...picture.querySelectorAll("text")].map((each) => {
      const [x = 0, y = 0, size = 0] = ["x", "y", "font-size"].map((key) => Number(each.getAttribute(key)));
      return { x, y: y - descent * size, size, text: each.textContent, fill: each.getAttribute("fill")! };
    });
    const shapes = [...picture.querySelectorAll("polyline, polygon, circle")].map((each) => each.outerHTML).join("");
    drawings.set(svg, { shapes, letters });
  }
  return drawings.get(svg)!;
}

export function Symbol({ svg, place }: { svg: string; place: Place }) {
  const { shapes, letters } = drawingOf(svg);
  return (
    <g transform={`translate(${place.at.x * square} ${place.at.y * square})`}>
      <g
        transform={`rotate(${90 * place.turns}) scale(${place.flipped ? -1 : 1} 1)`}
        dangerouslySetInnerHTML={{ __html: shapes }}
      />
      {letters.map((letter) => {
        const { x, y } = oriented(letter, place);
        return (
          <text x={x} y={y + descent * letter.size} font-size={letter.size} fill={letter.fill} text-anchor="middle">
            {letter.text}
          </text>
        );
      })}
    </g>
  );
}
