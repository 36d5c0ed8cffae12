// The types of src/graphics/report/report.js, which the build copies here.

import type uPlot from "uplot";

export interface Look {
  size(chart: HTMLElement, last: boolean): { width: number; height: number };
  colour(own: string): string;
  padding: uPlot.Padding;
  axis: uPlot.Axis;
  x: uPlot.Axis;
  y: uPlot.Axis;
}

export interface Chart {
  update(other: HTMLElement): boolean;
  resize(): void;
  close(): void;
}

export interface Playback {
  frame: number;
  playing: boolean;
}

export function showChart(chart: HTMLElement, look: Look): Chart;
export function animate(stage: HTMLElement, resume?: Playback): () => Playback;
