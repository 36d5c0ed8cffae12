// The canvas above the text, and the views beside them.

import { computed, type Signal } from "@preact/signals";
import { Canvas } from "./canvas/Canvas";
import { Inspector } from "./canvas/Inspector";
import { Palette } from "./canvas/Palette";
import { examined } from "./model/live";
import { parsed, remembered } from "./state";
import { editor } from "./text/editor";
import { Verdict } from "./text/Verdict";
import { Panes } from "./views/Panes";

/** The share of the width that the model has, and of its height that the canvas has, in %. */
const across = remembered("across", 57);
const down = remembered("down", 70);

const kind = computed(() => parsed.value.kind);

function Splitter({ share, upright }: { share: Signal<number>; upright: boolean }) {
  const set = (value: number) => (share.value = Math.min(Math.max(Math.round(value), 15), upright ? 85 : 95));
  const drag = (event: PointerEvent) => {
    const own = event.currentTarget as HTMLElement;
    const box = own.parentElement!.getBoundingClientRect();
    if (own.hasPointerCapture(event.pointerId))
      set(100 * (upright ? (event.clientX - box.left) / box.width : (event.clientY - box.top) / box.height));
  };
  return (
    <div
      class={upright ? "splitter upright" : "splitter"}
      role="separator"
      tabIndex={0}
      aria-label={upright ? "Width of the model" : "Height of the canvas"}
      aria-orientation={upright ? "vertical" : "horizontal"}
      aria-valuenow={share.value}
      onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
      onPointerMove={drag}
      onKeyDown={({ key }) =>
        set(share.value + ({ ArrowLeft: -2, ArrowUp: -2, ArrowRight: 2, ArrowDown: 2 }[key] ?? 0))
      }
    />
  );
}

const mountEditor = (holder: HTMLElement | null) => void holder?.append(editor.dom);
const unexamined = computed(() => !examined.value);

export function Workbench() {
  return (
    <main class="workbench" style={{ "--across": `${across.value}%`, "--down": `${down.value}%` }}>
      <div class="model">
        <section class="drawing" aria-label="Drawing" aria-busy={unexamined}>
          {kind.value !== "deck" && <Palette kind={kind.value} />}
          <Canvas />
          <Inspector />
        </section>
        <Splitter share={down} upright={false} />
        <section class="text" aria-label="Text">
          <Verdict />
          <div ref={mountEditor} />
        </section>
      </div>
      <Splitter share={across} upright />
      <Panes />
    </main>
  );
}
