// Pointing at a part in any view lights it up in all of them, and in the text.

import { effect, signal, untracked } from "@preact/signals";
import { board, placeInText } from "../model/live";
import { pointed, selected } from "../state";
import { lightUp } from "../text/editor";

/** It counts the times that a view has been drawn anew. */
export const redrawn = signal(0);

const isWithin = (name: string, outer: string) => name === outer || name.startsWith(`${outer}.`);

function light(names: string[]) {
  for (const each of document.querySelectorAll<HTMLElement>("[data-part]")) {
    const own = each.dataset.part!;
    each.toggleAttribute(
      "data-lit",
      names.some((name) => isWithin(own, name) || isWithin(name, own)),
    );
  }
}

export function linkViews() {
  document.addEventListener("pointerover", ({ target }) => {
    // The canvas finds its own parts, by their places.
    if (!(target instanceof Element) || target.closest(".surface:not(.picture)")) return;
    pointed.value = target.closest<HTMLElement>("[data-part]")?.dataset.part ?? null;
  });
  effect(() => {
    void [redrawn.value, board.value];
    const names = pointed.value === null ? selected.value : [pointed.value];
    // By then the page shows the change, and the editor has finished its own.
    const timer = requestAnimationFrame(() => light(names));
    return () => cancelAnimationFrame(timer);
  });
  effect(() => {
    const name = pointed.value ?? selected.value[0];
    const reveal = name === selected.value[0];
    queueMicrotask(() => untracked(() => lightUp(name === undefined ? null : placeInText(name), reveal)));
  });
}
