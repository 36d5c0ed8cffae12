// The views of a model, and keeping one of them up to date.

import { batch, computed, effect, signal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { connected, type Shown } from "../api";
import { otherFiles, sliding } from "../model/live";
import { fileName, recall, remember, text } from "../state";
import { editor } from "../text/editor";
import { Runner } from "./runner";

/** The options of commands that the page sets, where the file does not. */
export interface Settings {
  stop?: string;
  input?: string;
  measure?: string[];
}
export const settings = signal<Settings>({});

export const recallSettings = (path: string) => (settings.value = recall<Settings>(`settings ${path}`) ?? {});
export const keepSettings = (path: string) =>
  remember(`settings ${path}`, Object.keys(settings.value).length > 0 ? settings.value : null);

/** Moving a part changes no result. */
const withoutPlaces = computed(() => text.value.replace(/\sdraw-at="[^"\n]*"/g, ""));

/** These keep up with a slider. The others wait until it rests. */
const quick = ["waveforms", "response", "poles"];
const drawn = ["schematic", "bondgraph"];

/** In ms: the pause in typing, or in sliding, after which a view follows. */
const pause = 250;

export class View {
  /** The last result, which stays while there is a fault. */
  readonly shown = signal<Shown | null>(null);
  readonly fault = signal<Error | null>(null);
  readonly runner = new Runner<Shown>("view");
  private readonly reruns = signal(0);

  constructor(readonly kind: string) {}

  /** Gives the function that ends it. */
  follow() {
    const { kind, runner } = this;
    const end = effect(() => {
      void [
        drawn.includes(kind) ? text.value : withoutPlaces.value,
        otherFiles.value,
        this.reruns.value,
        connected.value,
      ];
      const request = {
        ...settings.value,
        name: fileName.value,
        text: text.peek(),
        view: kind,
        id: kind === "terms" ? "equations" : kind,
      };
      const waits = sliding.peek() ? !quick.includes(kind) : editor.hasFocus;
      runner.ask(request, waits ? pause : 0, (outcome) =>
        batch(() => {
          this.fault.value = outcome instanceof Error ? outcome : null;
          if (!(outcome instanceof Error)) this.shown.value = outcome;
        }),
      );
    });
    return () => (end(), runner.stop());
  }

  stop() {
    this.runner.stop();
    this.fault.value = new Stopped("The run was stopped.");
  }

  runAgain() {
    ++this.reruns.value;
  }
}

export class Stopped extends Error {}

export function useView(kind: string) {
  const view = useMemo(() => new View(kind), [kind]);
  useLayoutEffect(() => view.follow(), [view]);
  return view;
}
