// A picture, formulas, a chart or an animation from the server, which has escaped all of the user's words in it.

import { useLayoutEffect, useRef } from "preact/hooks";
import { animate, showChart, type Chart, type Look, type Playback } from "../report.js";
import { dark } from "../state";
import { redrawn } from "./linking";

function lookIn(holder: HTMLElement): Look {
  const colour = (name: string) => getComputedStyle(holder).getPropertyValue(name);
  const font = "11px system-ui, sans-serif";
  const [legend, axis, label, least] = [20, 20, 14, 84];
  const line = { width: 1, stroke: colour("--grid") };
  const swaps: Record<string, string> = {
    "#1a1a1a": colour("--ink"),
    "#0072b2": colour("--accent"),
    "#d55e00": colour("--orange"),
  };
  return {
    size(chart, last) {
      const each = (holder.clientHeight - label - 2) / chart.querySelectorAll(".panel").length - legend;
      return { width: holder.clientWidth, height: Math.floor(Math.max(each, least) + (last ? label : 0)) };
    },
    colour: (own) => (swaps[own.slice(0, 7)] ?? own.slice(0, 7)) + own.slice(7),
    axis: {
      font,
      labelFont: font,
      labelSize: label,
      gap: 2,
      stroke: colour("--grey"),
      grid: line,
      ticks: { ...line, size: 3 },
    },
    padding: [6, 24, 0, 0],
    x: { size: axis },
    y: { size: 46, space: 22 },
  };
}

/** Where the title of an axis is longer than its panel is high, only its unit stays. The legend has the names. */
function shortenTitles(chart: HTMLElement, height: number) {
  const [letter, margins] = [6, 36];
  const panels = chart.querySelectorAll<HTMLElement>(".panel");
  for (const { dataset } of panels) {
    if (letter * dataset.y!.length > height / panels.length - margins)
      dataset.y = /^.* \((.+)\)$/.exec(dataset.y!)?.[1] ?? dataset.y;
  }
}

const playsByItself = !matchMedia("(prefers-reduced-motion: reduce)").matches;

/** What a holder shows, and the script that runs on it. */
class Stage {
  private chart?: Chart;
  private endAnimation?: () => Playback;
  private playback: Playback = { frame: 0, playing: playsByItself };
  private wasDark = false;
  private readonly watcher = new ResizeObserver(() => this.chart?.resize());

  constructor(private readonly holder: HTMLElement) {
    this.watcher.observe(holder);
  }

  show(html: string, isDark: boolean) {
    const { content } = Object.assign(document.createElement("template"), { innerHTML: html });
    const chart = content.querySelector<HTMLElement>(".chart");
    if (chart) shortenTitles(chart, this.holder.clientHeight);
    if (chart && isDark === this.wasDark && this.chart?.update(chart)) return;
    this.clear();
    this.wasDark = isDark;
    this.holder.replaceChildren(chart ?? content);
    if (chart) this.chart = showChart(chart, lookIn(this.holder));
    const animation = this.holder.querySelector<HTMLElement>("#animation");
    // One that had come to its end plays again, with the new values.
    const ended = this.playback.frame === Number(animation?.querySelector("input")?.max);
    this.playback.playing ||= ended && playsByItself;
    if (animation) this.endAnimation = animate(animation, this.playback);
    redrawn.value = redrawn.peek() + 1;
  }

  close() {
    this.clear();
    this.watcher.disconnect();
  }

  private clear() {
    this.chart?.close();
    this.playback = this.endAnimation?.() ?? this.playback;
    this.chart = this.endAnimation = undefined;
  }
}

export function Markup({ html }: { html: string }) {
  const holder = useRef<HTMLDivElement>(null);
  const stage = useRef<Stage | null>(null);
  const isDark = dark.value;
  useLayoutEffect(() => {
    const own = (stage.current = new Stage(holder.current!));
    return () => own.close();
  }, []);
  useLayoutEffect(() => stage.current!.show(html, isDark), [html, isDark]);
  return <div ref={holder} class="markup" />;
}
