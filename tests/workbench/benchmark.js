// For tools/benchmark: the time from an input to the end of the frame that shows it.

import { launchBrowser, Server, User } from "./support.js";

const moves = 40;

/** In the page. It ends once the frame after the plots were last drawn on has been painted. */
async function slide(count) {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const slider = document.querySelectorAll(".slider input")[2];
  const plots = [...document.querySelectorAll(".pane.waveforms, .pane.response")];
  const times = [];
  for (let k = 0; k < count; ++k) {
    const waiting = new Set(plots);
    const { stroke } = CanvasRenderingContext2D.prototype;
    const drawn = new Promise((done) => {
      CanvasRenderingContext2D.prototype.stroke = function (...path) {
        if (waiting.delete(this.canvas.closest(".pane")) && waiting.size === 0) done();
        stroke.apply(this, path);
      };
    });
    const began = performance.now();
    slider.value = k + 1;
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await drawn;
    await painted();
    times.push(performance.now() - began);
    CanvasRenderingContext2D.prototype.stroke = stroke;
  }
  return times;
}

/** In the page, while the mouse is down on a part. */
async function dragOn([x, y, count]) {
  const surface = document.querySelector(".surface");
  const times = [];
  for (let k = 0; k < count; ++k) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    surface.dispatchEvent(
      new PointerEvent("pointermove", { clientX: x + 8 * (k % 20), clientY: y + 8 * (k % 7), pointerId: 1 }),
    );
    await new Promise((done) => setTimeout(done));
    times.push(performance.now() - began);
  }
  return times;
}

/** Fifteen ladders of ten sections. */
function crowd() {
  const parts = Array.from({ length: 150 }, (_, k) => {
    const [x, y] = [8 * (k % 10), 8 * Math.floor(k / 10)];
    return `<resistor name="R${k}" nodes="${k % 10 ? `n${k - 1}` : "0"} n${k}" value="1 kOhm" draw-at="${x} ${y}"/>
<capacitor name="C${k}" nodes="n${k} 0" value="1 uF" v0="1 V" draw-at="${x + 3} ${y + 2} 90"/>`;
  });
  return `<netlist>\n${parts.join("\n")}\n<transient stop="10 ms"/><probe value="v(n9)"/>\n</netlist>`;
}

const browser = await launchBrowser();

async function time(title, file, files, views, run) {
  const server = await new Server(files).start([file]);
  try {
    const user = await User.at(browser, server, { views });
    await user.settled();
    // The time that the page's thread spends on the processor does not depend on the machine's load.
    const meter = await user.context.newCDPSession(user.page);
    await meter.send("Performance.enable", { timeDomain: "threadTicks" });
    const times = (await run(user)).sort((a, b) => a - b);
    const { metrics } = await meter.send("Performance.getMetrics");
    const work = (1000 * metrics.find(({ name }) => name === "TaskDuration").value) / moves;
    const at = (share) => `${times[Math.floor(share * times.length)].toFixed(0)} ms`;
    console.log(`| ${title} | ${at(0.5)} | ${at(0.95)} | ${work.toFixed(0)} ms |`);
    await user.context.close();
  } finally {
    await server.close();
  }
}

console.log("| In the workbench | Median | 95th centile | The page's own work |\n|---|--:|--:|--:|");
for (const name of ["darsonval-voltage", "loudspeaker", "quarter-car"]) {
  await time(`A slider on ${name}`, `${name}.xml`, {}, ["waveforms", "sliders", "motion"], (user) =>
    user.page.evaluate(slide, moves),
  );
  await time(
    "The same, with the frequency response too",
    `${name}.xml`,
    {},
    ["waveforms", "sliders", "response"],
    (user) => user.page.evaluate(slide, moves),
  );
}
for (const all of [false, true]) {
  await time(
    `A frame of a drag of ${all ? "all" : "one"} of 300 parts`,
    "crowd.xml",
    { "crowd.xml": crowd() },
    ["waveforms", "sliders"],
    async (user) => {
      await user.page.locator(".surface").press(all ? "Control+a" : "Escape");
      const from = await user.body("R75");
      await user.page.mouse.move(...from);
      await user.page.mouse.down();
      return user.page.evaluate(dragOn, [...from, moves]);
    },
  );
}
console.log();
await browser.close();
