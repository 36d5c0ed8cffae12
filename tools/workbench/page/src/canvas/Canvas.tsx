import { useSignalEffect } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { Button } from "../Button";
import { select } from "../model/actions";
import { inPixels, snapped, square, times } from "../model/geometry";
import { arranging, board, leftOut, showsPicture } from "../model/live";
import { elbow } from "../model/wires";
import { parsed } from "../state";
import { Markup } from "../views/Markup";
import { useView } from "../views/view";
import { Graph } from "./Graph";
import { editValue, onCanvasKey } from "./keys";
import { Layer, origin } from "./Layer";
import * as pointer from "./pointer";
import { Schematic } from "./Schematic";
import { Symbol } from "./Symbol";
import { canvasSize, choose, fit, fitting, focusCanvas, gesture, held, tool, viewport, zoom, type Tool } from "./tools";

/** What follows the pointer: a wire, a box or a new part, and a ring on the pin that it would take. */
function Overlay() {
  const [now, hit, part] = [gesture.value, pointer.hovered.value, held.value];
  const ring = hit && "at" in hit && (hit.on === "pin" || now || tool.value !== "select") ? hit.at : null;
  const { x, y } = times(square, part?.place.at ?? ring ?? { x: 0, y: 0 });
  return (
    <g class="overlay">
      {now?.kind === "wire" && <polyline points={inPixels(elbow(now.from, ring ?? snapped(now.to)))} />}
      {now?.kind === "bond" && <polyline points={inPixels([now.from.place.at, now.to])} />}
      {now?.kind === "box" && (
        <polygon
          points={inPixels([now.from, { x: now.to.x, y: now.from.y }, now.to, { x: now.from.x, y: now.to.y }])}
        />
      )}
      {ring && !part && <circle cx={x} cy={y} r="7" />}
      {part?.seen && (
        <g class="ghost">
          {part.offer.info.symbol ? (
            <Symbol svg={part.offer.info.symbol.svg} place={part.place} />
          ) : (
            <text class="vertex" x={x} y={y + 5} text-anchor="middle">
              {part.offer.attributes.type ?? part.offer.tag}
            </text>
          )}
        </g>
      )}
    </g>
  );
}

function cursorNow() {
  const on = pointer.hovered.value?.on;
  if (held.value || tool.value !== "select" || on === "pin" || on === "rim") return "crosshair";
  return on === "part" ? "move" : on ? "pointer" : "grab";
}

function Paper() {
  const [{ x, y }, pitch] = [origin(), square * viewport.value.scale];
  const grid = { backgroundSize: `${pitch}px ${pitch}px`, backgroundPosition: `${x - pitch / 2}px ${y - pitch / 2}px` };
  return <div class={pitch < 8 ? "paper" : "paper gridded"} style={{ ...grid, cursor: cursorNow() }} />;
}

function Surface() {
  const surface = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const watcher = new ResizeObserver(
      ([entry]) => (canvasSize.value = { x: entry!.contentRect.width, y: entry!.contentRect.height }),
    );
    watcher.observe(surface.current!);
    return () => watcher.disconnect();
  }, []);
  useSignalEffect(() => void (fitting.value && board.value && canvasSize.value && fit()));
  return (
    <div
      ref={surface}
      class="surface"
      tabIndex={0}
      role="application"
      aria-label="The canvas. N selects the next part, and ? lists the other keys."
      onKeyDown={onCanvasKey}
      onPointerDown={pointer.onPointerDown}
      onPointerMove={pointer.onPointerMove}
      onPointerUp={pointer.onPointerUp}
      onPointerCancel={pointer.onPointerCancel}
      onPointerLeave={pointer.onPointerLeave}
      onWheel={pointer.onWheel}
      onDblClick={editValue}
      onContextMenu={(event) => event.preventDefault()}
    >
      <Paper />
      {parsed.value.kind === "bondgraph" ? (
        <Layer>
          <Graph />
        </Layer>
      ) : (
        <Schematic />
      )}
      <Layer>
        <Overlay />
      </Layer>
      {board.value.parts.length === 0 && <p class="empty">Pick a part from the list, and click here to put it down.</p>}
    </div>
  );
}

/** galvo's own drawing, of a deck, a mechanism or a repeat. */
function Picture() {
  const { shown, fault } = useView("schematic");
  const pick = ({ target }: MouseEvent) => {
    const name = (target as Element).closest<SVGElement>("[data-part]")?.dataset.part;
    select(name ? [name] : []);
  };
  return (
    <div
      class={fault.value ? "surface picture stale" : "surface picture"}
      tabIndex={0}
      role="application"
      aria-label="The model's picture"
      onKeyDown={onCanvasKey}
      onClick={pick}
      onDblClick={editValue}
    >
      <Markup html={shown.value?.html ?? ""} />
      {!shown.value && <p class="empty">{fault.value?.message}</p>}
    </div>
  );
}

function Tools() {
  const isGraph = parsed.value.kind === "bondgraph";
  const tools: [Tool, string, string][] = [
    ["select", "Select", "Select and move (Escape)"],
    [
      "wire",
      isGraph ? "Bond" : "Wire",
      isGraph ? "Drag from one element to another (W)" : "Drag from one pin to another (W)",
    ],
    ["ground", "Ground", "Join a pin to ground, or to the fixed frame (G)"],
    ["probe", "Probe", "Click a wire or a part to plot it (P)"],
  ];
  return (
    <div class="tools" role="toolbar" aria-label="Tools">
      {tools
        .filter(([own]) => !isGraph || own !== "ground")
        .map(([own, label, tip]) => (
          <Button
            icon={own}
            tip={tip}
            pressed={tool.value === own}
            onClick={() => (choose(own), select([]), focusCanvas())}
          >
            {label}
          </Button>
        ))}
      <span class="gap" />
      <Button icon="minus" tip="Zoom out" onClick={() => zoom(0.8)} />
      <Button icon="plus" tip="Zoom in" onClick={() => zoom(1.25)} />
      <Button icon="fit" tip="Fit" onClick={fit} />
    </div>
  );
}

export function Canvas() {
  if (!showsPicture.value) {
    return (
      <div class={parsed.value.root ? "canvas" : "canvas stale"}>
        <Tools />
        <Surface />
      </div>
    );
  }
  return (
    <div class="canvas">
      <div class="tools">
        <span class="hint">Laid out by galvo. Click a part to change it.</span>
        <span class="gap" />
        {leftOut.value.length > 0 && board.value.parts.length > 0 && (
          <Button onClick={() => (arranging.value = true)}>Wire by hand</Button>
        )}
      </div>
      <Picture />
    </div>
  );
}
