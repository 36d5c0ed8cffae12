// The plots and the animation of a report. All its data is in the page's attributes.
"use strict";

const numbers = (text) => text.split(" ").map((word) => (Number.isFinite(+word) ? +word : null));

function brief(value, digits) {
  if (value === null) return "";
  const size = Math.abs(value);
  const rounded = +value.toPrecision(digits);
  return size !== 0 && (size < 1e-4 || size >= 1e6) ? rounded.toExponential() : String(rounded);
}

// Each plot of time, with the line that shows the animation's instant.
const clocks = [];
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
  const digits = max / min > 1e7 ? [1] : [1, 2, 3, 4, 5, 6, 7, 8, 9];
  for (let decade = Math.floor(Math.log10(min)); decade <= Math.log10(max) + 1e-9; ++decade) {
    ticks.push(...digits.map((digit) => +`${digit}e${decade}`));
  }
  return ticks.filter((tick) => tick >= min && tick <= max);
}

function axis(label, logarithmic) {
  const named = (value) => !logarithmic || /^1e/.test(value?.toExponential(2).replace(".00", ""));
  const values = (plot, ticks) => {
    const sparse = ticks.filter(named).length >= 2;
    return ticks.map((value) => (sparse && !named(value) ? "" : brief(value, 10)));
  };
  const ticks = logarithmic ? { splits: logarithmicTicks } : {};
  return { label, values, ...ticks, labelFont: "14px sans-serif", grid: { width: 1, stroke: "#e8e8e8" } };
}

function addPlot(chart, panel, x, plots) {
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
    width: chart.clientWidth,
    height: last ? 260 : 230,
    scales: {
      x: { time: false, distr: logX ? 3 : 1, range: (plot, min, max) => [min, max] },
      y: logY ? { distr: 3, range: wholeDecades } : {},
    },
    axes: [
      { ...axis(last ? chart.dataset.x : undefined, logX), size: 34 },
      { ...axis(panel.dataset.y, logY), size: 70 },
    ],
    series: [
      { label: chart.dataset.x, value },
      ...curves.map(({ dataset }) => ({ label: dataset.name, stroke: dataset.colour, width: 1.6, value })),
    ],
    hooks: { setScale: [follow], draw: [showInstant] },
  };
  const shown = (number) => (logY && !(number > 0) ? null : number);
  const data = [x, ...curves.map((curve) => numbers(curve.value).map(shown))];
  const plot = new uPlot(options, data, panel);
  plots.push(plot);
  addEventListener("resize", () => plot.setSize({ width: chart.clientWidth, height: options.height }));

  const unit = +chart.dataset.clock;
  if (unit === 0) return;
  const line = plot.over.appendChild(document.createElement("div"));
  line.className = "now";
  line.hidden = true;
  clocks.push({ plot, line, unit });
  plot.over.addEventListener("click", () => seek(unit * plot.posToVal(plot.cursor.left, "x")));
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

function animate(stage) {
  const [play, scrubber, time] = ["play", "scrubber", "time"].map((id) => document.getElementById(id));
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
  show(0);
}

// A picture shrinks to fit the page only while its text stays readable. Past that it scrolls, and
// takes a row of its own.
const leastScale = 0.8;
for (const picture of document.querySelectorAll("section svg")) {
  const least = `${leastScale * picture.getAttribute("width")}px`;
  picture.style.minWidth = least;
  picture.closest("figure")?.style.setProperty("flex-basis", least);
}

for (const chart of document.querySelectorAll(".chart")) {
  const x = numbers(chart.dataset.values);
  const plots = [];
  for (const panel of chart.querySelectorAll(".panel")) addPlot(chart, panel, x, plots);
}
document.querySelectorAll("#animation").forEach(animate);
