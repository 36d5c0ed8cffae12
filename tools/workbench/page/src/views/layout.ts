// Which views are open.

import { signal } from "@preact/signals";
import { remembered } from "../state";

export const titles = {
  waveforms: "Waveforms",
  sliders: "Sliders",
  response: "Frequency response",
  motion: "Motion",
  poles: "Poles",
  measures: "Measures",
  schematic: "Schematic",
  impedance: "Impedance analogue",
  mobility: "Mobility analogue",
  bondgraph: "Bond graph",
  blocks: "Block diagram",
  equations: "Equations",
};
export type PaneId = keyof typeof titles;
export const paneIds = Object.keys(titles) as PaneId[];

export const arrangements: Record<string, PaneId[]> = {
  Time: ["waveforms", "sliders", "motion"],
  Frequency: ["sliders", "response", "poles"],
  Analogies: ["impedance", "mobility", "bondgraph", "equations"],
};

export const openPanes = remembered<PaneId[]>("views", arrangements.Time!);
/** The one that fills the room of all. */
export const enlarged = signal<PaneId | null>(null);

export function showPanes(ids: PaneId[]) {
  openPanes.value = paneIds.filter((id) => ids.includes(id));
  enlarged.value = null;
}

export const openPane = (id: PaneId) => showPanes([...openPanes.value, id]);
export const closePane = (id: PaneId) => showPanes(openPanes.value.filter((each) => each !== id));
