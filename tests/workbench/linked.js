// Views of one model, side by side.

import assert from "node:assert/strict";
import { scenario } from "./scenario.js";
import { eventually } from "./support.js";

const oscillator = `<netlist>
  <force-source name="F" nodes="a" value="1 N"/>
  <mass name="m" nodes="a" value="2 kg"/>
  <spring name="k" nodes="a 0" value="4 N/m"/>
  <damper name="c" nodes="a 0" value="1 N*s/m"/>
  <transient stop="1 s"/>
</netlist>`;

scenario(
  "pointing at a part lights its twin and its term in each view",
  { files: { "m.xml": oscillator } },
  async (user) => {
    await user.button("Analogies").click();
    await user.settled();
    const lit = async (pane) =>
      (await user.pane(pane).locator("[data-lit]").allTextContents()).join("").replace(/\s/g, "");
    await user.page.mouse.move(...(await user.body("m")));
    await eventually(async () => assert.equal(await lit("Impedance analogue"), "m2H"));
    assert.equal(await lit("Mobility analogue"), "m2F");
    assert.equal(await lit("Bond graph"), "I:m");
    assert.equal(await lit("Equations"), "12mx˙a2mx¨a");

    await user.pane("Equations").locator('[data-part="k"]').first().hover();
    await eventually(async () => assert.equal(await lit("Drawing"), "k4N/m"));
    assert.equal(await lit("Equations"), "−12kxa2+kxa");
    assert.equal(await lit("Impedance analogue"), "k250mF");
    assert.match(await user.page.locator(".lit-line").textContent(), /<spring/);
  },
);

scenario("causality and its conflicts follow as a bond graph is drawn", { views: ["bondgraph"] }, async (user) => {
  await user.button("New bond graph").click();
  await user.place("effort source", -8, 0);
  await user.place("0-junction", 0, 0);
  await user.place("inertia", 8, 0);
  await user.place("capacitor", 0, 5);
  await user.place("effort source", 0, -5);
  await user.button("Bond").click();
  const bond = async (from, to) => user.drag(await user.body(from), await user.body(to));
  const drawn = (ends, more) => user.page.locator(`[data-bond="${ends}"]${more}`).waitFor({ state: "attached" });
  await bond("Se1", "e1");
  await bond("I1", "e1");
  await drawn("e1 I1", '[data-stroke="to"]:not(.derivative)');
  await bond("e1", "C1");
  await drawn("e1 C1", '[data-stroke="to"].derivative');
  await bond("Se2", "e1");
  await drawn("Se2 e1", ".conflict");
  await user.pane("Bond graph").getByText("The thick bonds are in causal conflict.").waitFor();
  await user.keys("Control+z");
  await user.page.locator(".conflict").first().waitFor({ state: "detached" });
});
