// The plots and the animation of a report, and of the workbench. All their data is in attributes.
"use strict";

const numbers = (text) => text.split(" ").map((word) => (Number.isFinite(+word) ? +word : null));

function brief(value, digits) {
  if (value === null) return "";
  const size = Math.abs(value);
  const rounded = +value.toPrecision(digits);
  return size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

// Each plot of time, with the line that shows the animation's instant.
const clocks = new Set();
let instant = null;
let seek = () => {};

function showInstant() {
  for (const { plot, line, unit } of clocks) {
    const left = instant === null ? -1 : plot.valToPos(instant / unit, "x");
    line.hidden = !(left >= 0 && left <= plot.over.clientWidth);
    line.style.left = `${left}px`;
  }
}

// As in galvo's other plots, rounding noise far below the peak is left off a logarithmic axis.
const mostDecades = 14;

function wholeDecades(plot, min, max) {
  if (!(max > 0)) return [1, 10];
  const top = Math.ceil(Math.log10(max));
  const bottom = Math.max(Math.floor(Math.log10(min)), top - mostDecades);
  return [+`1e${Math.min(bottom, top - 1)}`, +`1e${top}`];
}

// uPlot's own search for these ticks does not end on an axis that reaches below 1e-22.
function logarithmicTicks(plot, index, min, max) {
  const ticks = [];
  const crowded = max / min > 1e7 || (index === 0 ? plot.width : plot.height) < 50 * Math.log10(max / min);
  const digits = crowded ? [1] : [1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (let decade = Math.floor(Math.log10(min)); decade <= Math.log10(max) + 1e-9; ++decade) {
    ticks.push(...digits.map((digit) => +`${digit}e${decade}`));
  }
  return ticks.filter((tick) => tick >= min && tick <= max);
}

// How a report's plots look. `size` is that of one panel of a chart.
const onPaper = {
  size: (chart, last) => ({ width: chart.clientWidth, height: last ? 260 : 230 }),
  colour: (own) => own,
  axis: { labelFont: "14px sans-serif", grid: { width: 1, stroke: "#e8e8e8" } },
  x: { size: 34 },
  y: { size: 70 },
};

function axis(label, logarithmic) {
  const named = (value) => !logarithmic || /^1e/.test(value?.toExponential(2).replace(".00", ""));
  const values = (plot, ticks) => {
    const sparse = ticks.filter(named).length >= 2;
    return ticks.map((value) => (sparse && !named(value) ? "" : brief(value, 10)));
  };
  const ticks = logarithmic ? { splits: logarithmicTicks } : {};
  return { label, values, ...ticks };
}

function curvesIn(panel) {
  const shown = (number) => (panel.dataset.yLog === "true" && !(number > 0) ? null : number);
  return [...panel.querySelectorAll("data")].map((curve) => numbers(curve.value).map(shown));
}

function addPlot(chart, panel, x, plots, look) {
  const curves = [...panel.querySelectorAll("data")];
  const logX = chart.dataset.xLog === "true";
  const logY = panel.dataset.yLog === "true";
  const last = panel.nextElementSibling === null;
  const value = (plot, number) => brief(number, 6);
  const follow = (plot, key) => {
    if (key !== "x") return;
    const { min, max } = plot.scales.x;
    for (const other of plots) {
      const own = other.scales.x;
      if (own.min !== min || own.max !== max) other.setScale("x", { min, max });
    }
    chart.dataset.range = `${min} ${max}`;
  };
  const options = {
    ...look.size(chart, last),
    padding: look.padding,
    pxAlign: 0,
    scales: {
      x: { time: false, distr: logX ? 3 : 1, range: (plot, min, max) => [min, max] },
      y: logY ? { distr: 3, range: wholeDecades } : {},
    },
    axes: [
      { ...axis(last ? chart.dataset.x : undefined, logX), ...look.axis, ...look.x },
      { ...axis(panel.dataset.y, logY), ...look.axis, ...look.y },
    ],
    series: [
      { label: chart.dataset.x, value },
      ...curves.map(({ dataset }) => ({ label: dataset.name, stroke: look.colour(dataset.colour), width: 1.6, value })),
    ],
    hooks: { setScale: [follow], draw: [showInstant] },
  };
  const plot = new uPlot(options, [x, ...curvesIn(panel)], panel);
  plots.push(plot);

  const unit = +chart.dataset.clock;
  if (unit === 0) return;
  const line = plot.over.appendChild(document.createElement("div"));
  line.className = "now";
  line.hidden = true;
  const clock = { plot, line, unit };
  clocks.add(clock);
  plot.hooks.destroy = [() => clocks.delete(clock)];
  plot.over.addEventListener("click", () => seek(unit * plot.posToVal(plot.cursor.left, "x")));
}

// All of a chart but its numbers.
function outlineOf(chart) {
  const inside = [...chart.querySelectorAll(".panel, data")].map(({ dataset }) => ({ ...dataset }));
  return JSON.stringify([chart.dataset.x, chart.dataset.xLog, inside]);
}

// Draws a chart. `update` takes the numbers of another with the same curves and axes, and keeps the zoom.
function showChart(chart, look) {
  let x = numbers(chart.dataset.values);
  const plots = [];
  for (const panel of chart.querySelectorAll(".panel")) addPlot(chart, panel, x, plots, look);
  const update = (other) => {
    if (outlineOf(other) !== outlineOf(chart)) return false;
    const { min, max } = plots[0].scales.x;
    const end = x.at(-1);
    const zoomed = min !== null && (min > x[0] || max < end);
    x = numbers(other.dataset.values);
    other.querySelectorAll(".panel").forEach((panel, k) => plots[k].setData([x, ...curvesIn(panel)]));
    if (zoomed && x.at(-1) === end) for (const plot of plots) plot.setScale("x", { min, max });
    return true;
  };
  return {
    update,
    resize: () => plots.forEach((plot) => plot.setSize(look.size(chart, plot === plots.at(-1)))),
    close: () => plots.forEach((plot) => plot.destroy()),
  };
}

// The map that takes one pair of points to another, and stretches only along them.
function between([ax, ay], [bx, by], [cx, cy], [dx, dy]) {
  const frame = (x, y, u, v) => {
    const length = Math.hypot(u, v) || 1;
    return new DOMMatrix([u, v, -v / length, u / length, x, y]);
  };
  if (ax === bx && ay === by) return new DOMMatrix([1, 0, 0, 1, cx - ax, cy - ay]);
  return frame(cx, cy, dx - cx, dy - cy).multiply(frame(ax, ay, bx - ax, by - ay).inverse());
}

// The places on the page of a solid's points, which are listed as x, y, z, x, y, z...
function project(pose, own) {
  const row = (k, j) => pose[j] * own[k] + pose[3 + j] * own[k + 1] + pose[6 + j] * own[k + 2] + pose[9 + j];
  return Array.from({ length: own.length / 3 }, (_, k) => [0, 1].map((j) => row(3 * k, j) / row(3 * k, 2)));
}

// By Andrew's monotone chain.
function hull(points) {
  const turnsLeft = ([ax, ay], [bx, by], [cx, cy]) => (bx - ax) * (cy - by) - (by - ay) * (cx - bx) > 0;
  const half = (sorted) => {
    const chain = [];
    for (const point of sorted) {
      while (chain.length >= 2 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain.slice(0, -1);
  };
  const sorted = [...points].sort(([ax, ay], [bx, by]) => ax - bx || ay - by);
  return [...half(sorted), ...half(sorted.reverse())];
}

// Gives a function that shows one frame of the figure.
function prepareScene(figure) {
  const tracks = [...figure.querySelectorAll("data[data-x]")].map(({ dataset }) => [numbers(dataset.x), numbers(dataset.y)]);
  const place = ([x, y, track], frame) => (track < 0 ? [x, y] : [x + tracks[track][0][frame], y + tracks[track][1][frame]]);
  const all = (key) => [...figure.querySelectorAll(`[data-${key}]`)].map((shape) => [shape, numbers(shape.dataset[key])]);
  const shapes = all("motion");
  const trails = all("trail");
  const solids = all("solid");
  const poses = all("poses").map(([, values]) => values);
  return (frame) => {
    for (const [shape, [x, y, , index, outlined, ...own]] of solids) {
      const points = project(poses[index].slice(12 * frame, 12 * frame + 12), own).map(([u, v]) => [x + u, y + v]);
      shape.setAttribute("points", (outlined ? hull(points) : points).join(" "));
    }
    for (const [shape, handles] of shapes) {
      const first = handles.slice(0, 3);
      const second = handles.slice(-3);
      shape.setAttribute("transform", between(first, second, place(first, frame), place(second, frame)).toString());
    }
    for (const [shape, handle] of trails) {
      shape.setAttribute("points", Array.from({ length: frame + 1 }, (_, k) => place(handle, k)).join(" "));
    }
  };
}

// Gives a function that ends the animation, and says how it stood, for the next to `resume` from.
function animate(stage, resume = { frame: 0, playing: false }) {
  const [play, scrubber, time] = ["play", "scrubber", "time"].map((id) => stage.querySelector(`#${id}`));
  const scenes = [...stage.querySelectorAll("figure")].map(prepareScene);
  const [start, stop] = numbers(stage.dataset.span);
  const last = +scrubber.max;
  const show = (frame) => {
    scrubber.value = frame;
    instant = start + ((stop - start) * scrubber.value) / last;
    time.value = `t = ${brief(instant, 4)} s`;
    for (const scene of scenes) scene(+scrubber.value);
    showInstant();
  };
  // A run of a few seconds plays at its own speed.
  const seconds = stop - start >= 2 && stop - start <= 30 ? stop - start : 8;
  let timer = null;
  const pause = () => {
    clearInterval(timer);
    timer = null;
    play.textContent = "Play";
  };
  play.addEventListener("click", () => {
    if (timer !== null) return pause();
    const from = +scrubber.value % last;
    const began = performance.now();
    play.textContent = "Pause";
    timer = setInterval(() => {
      show(Math.round(from + ((performance.now() - began) / 1000 / seconds) * last));
      if (+scrubber.value === last) pause();
    }, 16);
  });
  scrubber.addEventListener("input", () => {
    pause();
    show(+scrubber.value);
  });
  seek = (moment) => {
    pause();
    show(Math.round(((moment - start) / (stop - start)) * last));
  };
  show(resume.frame);
  if (resume.playing) play.click();
  return () => {
    const stood = { frame: +scrubber.value, playing: timer !== null };
    pause();
    seek = () => {};
    instant = null;
    showInstant();
    return stood;
  };
}

// A picture shrinks to fit the page only while its text stays readable. Past that it scrolls, and
// takes a row of its own.
const leastScale = 0.8;

function showReport() {
  for (const picture of document.querySelectorAll("section svg")) {
    const least = `${leastScale * picture.getAttribute("width")}px`;
    picture.style.minWidth = least;
    picture.closest("figure")?.style.setProperty("flex-basis", least);
  }
  for (const chart of document.querySelectorAll(".chart")) {
    addEventListener("resize", showChart(chart, onPaper).resize);
  }
  for (const stage of document.querySelectorAll("#animation")) animate(stage);
}
