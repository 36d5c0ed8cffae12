// Results that follow each edit.

import assert from "node:assert/strict";
import { charged, endless, rc, scenario } from "./scenario.js";
import { eventually } from "./support.js";

const pixels = (user, pane) =>
  user
    .pane(pane)
    .locator("canvas")
    .first()
    .evaluate((canvas) => canvas.toDataURL());

scenario(
  "a slider moves every result, and is one step to undo",
  { files: { "rc.xml": rc }, views: ["waveforms", "sliders", "response", "poles", "measures"] },
  async (user) => {
    assert.equal(await user.cell("Measures", "final(out)"), charged(1));
    assert.equal(await user.cell("Poles", "-1000"), "159.2 Hz");
    const before = [await pixels(user, "Waveforms"), await pixels(user, "Frequency response")];

    const slider = user.page.getByRole("slider", { name: "R", exact: true });
    await slider.scrollIntoViewIfNeeded();
    const [x, y] = await user.centre(slider);
    await user.drag([x, y], [x + 120, y]);
    await user.settled();
    assert.equal(await user.text(), rc.replace("1 kOhm", "10 kOhm"));
    assert.equal(await user.cell("Measures", "final(out)"), "951.6 mV");
    assert.equal(await user.cell("Poles", "-100"), "15.92 Hz");
    assert.notEqual(await pixels(user, "Waveforms"), before[0]);
    assert.notEqual(await pixels(user, "Frequency response"), before[1]);

    await user.keys("Control+z");
    assert.equal(await user.text(), rc);
    await user.fill("Measure", "at(out, 0.5 ms)");
    await user.settled();
    assert.equal(await user.cell("Measures", "at(out"), charged(0.5));
  },
);

scenario(
  "a number inside a formula can be a slider",
  { files: { "rc.xml": rc.replace("10 V", "sin(300 * t)") } },
  async (user) => {
    await user.page.mouse.click(...(await user.body("V")));
    await user.button("Slider").click();
    await user.page.getByRole("slider", { name: "V", exact: true }).press("Home");
    assert.match(await user.text(), /"sin\(30 \* t\)"/);
  },
);

scenario(
  "a resistor's code slides as the number that it stands for",
  { files: { "rc.xml": rc.replace("1 kOhm", "4k7") } },
  async (user) => {
    await user.page.getByRole("slider", { name: "R", exact: true }).press("End");
    assert.equal(await user.text(), rc.replace("1 kOhm", "47k"));
  },
);

scenario(
  "while the text is broken the last results stay, marked as stale",
  { files: { "rc.xml": rc }, views: ["measures"] },
  async (user) => {
    await user.retype(rc.replace("</netlist>", ""));
    await user.pane("Measures").getByText("Stale").waitFor();
    assert.equal(await user.cell("Measures", "final(out)"), charged(1));
    assert.equal(await user.part("R").count(), 1);
    await user.retype(rc.replace("1 ms", "2 ms"));
    await user.pane("Measures").getByText("Stale").waitFor({ state: "detached" });
    assert.equal(await user.cell("Measures", "final(out)"), charged(2));
  },
);

scenario("a long run shows progress, lets the user edit, and stops", { files: { "rc.xml": rc } }, async (user) => {
  await user.retype(endless);
  await user.page.getByRole("progressbar", { name: "Progress" }).waitFor();
  await user.page.mouse.click(...(await user.body("R")));
  await user.fill("a", "0");
  await user.page.locator(".verdict", { hasText: "dangles" }).waitFor();
  await user.keys("Control+z");
  await user.page.getByRole("progressbar", { name: "Progress" }).waitFor();
  await user.button("Stop").click();
  await user.page.getByText("The run was stopped").waitFor();
  await user.retype(rc);
  await user.settled();
  assert.equal(await user.page.locator("[data-stale]").count(), 0);
});

const block = (force) => `<netlist><mass name="m" nodes="a" value="1 kg"/><spring name="k" nodes="a 0" value="1 N/m"/>
<force-source name="F" nodes="a" value="${force} N"/><transient stop="3 s"/></netlist>`;

scenario(
  "the animation follows an edit, and keeps its instant",
  { files: { "block.xml": block(1) }, views: ["motion"] },
  async (user) => {
    const shift = () =>
      user
        .pane("Motion")
        .locator('[data-part="m"] [data-motion]')
        .first()
        .evaluate((shape) => shape.transform.baseVal[0].matrix.e);
    await user.page.getByRole("slider", { name: "time" }).press("End");
    assert.ok((await shift()) > 5);
    await user.retype(block(-1));
    await eventually(async () => assert.ok((await shift()) < -5));
  },
);

scenario(
  "a slider shows its number's unit, and no more of the formula",
  { files: { "rc.xml": rc.replace("10 V", "3 V*sin(50 Hz*t)").replace("1 kOhm", "2 V*s/(A*s)") }, views: ["sliders"] },
  async (user) => {
    assert.deepEqual(await user.pane("Sliders").locator("output").allTextContents(), ["3 V", "2 V*s/(A*s)", "1 uF"]);
  },
);
