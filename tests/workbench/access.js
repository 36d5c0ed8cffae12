// By keyboard, in the dark, on a tablet, and with no network.

import assert from "node:assert/strict";
import { rc, scenario } from "./scenario.js";

scenario(
  "a mass on a spring is built by keyboard alone",
  { files: { "new.xml": "<netlist>\n</netlist>" }, views: ["poles"] },
  async (user) => {
    await user.keys("/", ["mass"], "Enter", "Enter", ["4 kg"], "Enter", "w", ["block"], "Enter", "p");
    await user.keys("/", ["spring"], "Enter", "w", ["block"], "Tab", ["0"], "Enter", "ArrowDown");
    await user.keys("Control+d", "w", ["block"], "Enter", "n", "n", "Enter", ["300 N/m"], "Enter");
    await user.settled();
    assert.match(await user.text(), /<probe value="x\(block\)"/);
    // sqrt(400 N/m / 4 kg)
    assert.equal(await user.cell("Poles", "± 10j"), "1.592 Hz");
    await user.keys("?");
    await user.page.getByRole("dialog", { name: "Keys" }).waitFor();
  },
);

const lightness = (locator, property) =>
  locator.evaluate((each, key) => Number(/\d+/.exec(getComputedStyle(each)[key])), property);

scenario(
  "it follows a dark system, and asks for nothing from elsewhere",
  { files: { "rc.xml": rc }, colorScheme: "dark", views: ["waveforms", "schematic"] },
  async (user, server) => {
    const [paper, ink] = [user.pane("Schematic"), user.pane("Schematic").locator("polyline").first()];
    assert.ok((await lightness(paper, "backgroundColor")) < 60 && (await lightness(ink, "stroke")) > 200);
    await user.button("Light or dark").click();
    assert.ok((await lightness(paper, "backgroundColor")) > 200 && (await lightness(ink, "stroke")) < 60);
    assert.deepEqual(
      user.requests.filter((url) => !url.startsWith(server.address.origin)),
      [],
    );
  },
);

scenario(
  "a finger places and wires on a tablet",
  { files: { "rc.xml": rc }, viewport: { width: 768, height: 1024 }, hasTouch: true, isMobile: true },
  async (user) => {
    await user.button("inductor").tap();
    const { x, y } = await user.page.locator(".surface").boundingBox();
    await user.page.touchscreen.tap(x + 80, y + 50);
    await user.pin("L1", 1).waitFor({ state: "attached" });
    for (const pin of [user.pin("L1", 1), user.pin("R", 0)])
      await user.page.touchscreen.tap(...(await user.centre(pin)));
    await user.page.locator(".joins input").first().waitFor();
    await user.pane("Text").scrollIntoViewIfNeeded();
    assert.match(await user.text(), /<inductor name="L1" nodes="n1 in"/);
    assert.ok(
      await user.page.evaluate(() =>
        [...document.querySelectorAll("html, main")].every((each) => each.scrollWidth <= 768),
      ),
    );
  },
);
