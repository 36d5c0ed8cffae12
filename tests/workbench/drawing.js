// Drawing and typing, on one model.

import assert from "node:assert/strict";
import { rc, scenario } from "./scenario.js";
import { eventually } from "./support.js";

const withoutPlaces = (text) => text.replace(/ draw-at="[^"]*"/g, "");

scenario("a divider is drawn with the mouse from an empty page", { views: ["measures"] }, async (user) => {
  await user.button("New schematic").click();
  await user.place("voltage source", -6, 0);
  await user.place("resistor", 0, -3);
  await user.fill("value", "3 kOhm");
  await user.place("resistor", 6, 0);
  await user.keys("r");
  await user.wire(["V1", 0], ["R1", 0]);
  for (const pin of [user.pin("R1", 1), user.pin("R2", 0)]) await user.page.mouse.click(...(await user.centre(pin)));
  await user.button("Ground").click();
  await user.page.mouse.click(...(await user.centre(user.pin("R2", 1))));
  await user.button("Probe").click();
  await user.page.mouse.click(...(await user.centre(user.pin("R2", 0))));
  await user.page.mouse.click(...(await user.body("R1")));
  await user.settled();
  assert.equal(await user.cell("Measures", "final(v("), "1.25 V");
  assert.equal(await user.cell("Measures", "final(i(R1))"), "1.25 mA");
});

scenario(
  "the canvas keeps comments and layout, and shares its undo with the text",
  { files: { "rc.xml": rc } },
  async (user, server) => {
    await user.page.mouse.click(...(await user.body("R")));
    await user.part("R").locator(".chosen").waitFor();
    await user.fill("value", "2.2 kOhm");
    const revalued = rc.replace("1 kOhm", "2.2 kOhm");
    assert.equal(await user.text(), revalued);

    const [x, y] = await user.body("C");
    await user.drag([x, y], [x + 40, y + 70]);
    const moved = await user.text();
    assert.equal(moved.match(/draw-at/g).length, 3);
    assert.equal(withoutPlaces(moved), revalued);

    await user.retype(moved.replace("1 uF", "5 nF"));
    await user.part("C").getByText("5 nF").waitFor();
    await user.keys("Control+s");
    await user.page.getByText("Saved rc.xml").waitFor();
    const [, across, down] = /name="C".*draw-at="(-?\d+) (-?\d+)/.exec(moved);
    assert.match(
      server.shell("galvo draw rc.xml"),
      new RegExp(`data-part="C">[^g]* ${20 * across},${20 * down + 40}"`),
    );

    await user.page.locator(".surface").focus();
    for (const earlier of [moved, revalued, rc]) {
      await user.keys("Control+z");
      assert.equal(await user.text(), earlier);
    }
    await user.button("Redo").click();
    assert.equal(await user.text(), revalued);
  },
);

scenario(
  "parts are renamed, copied, unwired and deleted",
  { files: { "rc.xml": rc.replace("v(out)", "i(C)") } },
  async (user) => {
    await user.page.mouse.click(...(await user.body("C")));
    await user.fill("capacitor", "Cload");
    assert.match(await user.text(), /value="i\(Cload\)"/);
    await user.keys("Control+c", "Control+v");
    assert.match(
      await user.text(),
      /\n\t<capacitor name="Cload1" nodes="n1 0" value="1 uF" draw-at="[-\d ]+"\/>\n\t<transient/,
    );
    await user.keys("Delete");
    await user.settled();

    const [from, to] = [await user.centre(user.pin("R", 1)), await user.centre(user.pin("Cload", 0))];
    await user.page.mouse.click(to[0], from[1]);
    await user.button("Disconnect").click();
    assert.match(await user.text(), /name="Cload" nodes="n1 0"/);

    await user.page.mouse.click(...(await user.body("Cload")));
    await user.keys("Delete");
    assert.equal(withoutPlaces(await user.text()), rc.replace(/\t<(capacitor|probe).*\n/g, ""));
  },
);

scenario("the text completes, and marks a mistake in place", { files: { "rc.xml": rc } }, async (user) => {
  await user.retype(rc.replace("1 uF", "1 uH"));
  assert.equal(await user.page.locator(".cm-lintRange-error").textContent(), "1 uH");
  await user.part("C").locator(".wrong").waitFor();

  await user.retype(rc);
  await user.keys("ArrowUp", "ArrowLeft", "Enter", ["<induc"]);
  await user.page.getByRole("option", { name: /^inductor/, selected: true }).click();
  await user.keys(["L"], "Tab", ["in 0"], "Tab", ["3 mH"]);
  assert.match(await user.text(), /<inductor name="L" nodes="in 0" value="3 mH"\/>/);
  await user.part("L").getByText("3 mH").waitFor();
});

scenario("a pin that is put down on another is joined to it", { files: { "new.xml": "<netlist/>" } }, async (user) => {
  await user.place("mass", 0, 0);
  await user.place("spring", 3, 0);
  await user.place("dc motor", 0, 6);
  await eventually(async () =>
    assert.match(
      await user.text(),
      /^<netlist>\n {2}<include library="dc-motor"\/>\n {2}<mass name="m1" nodes="n1".*\n {2}<spring name="k1" nodes="n1 n3".*\n {2}<instance .*\n<\/netlist>$/,
    ),
  );
});

scenario("a wall is heated from an empty page", { views: ["measures"] }, async (user) => {
  await user.button("New schematic").click();
  await user.place("heat source", -6, 0);
  await user.place("thermal resistance", 0, -3);
  await user.place("temperature source", 6, 0);
  await user.wire(["Q1", 1], ["R1", 0]);
  await user.wire(["R1", 1], ["T1", 0]);
  await user.button("Probe").click();
  await user.page.mouse.click(...(await user.centre(user.pin("R1", 0))));
  await user.settled();
  // 20 degC + 10 W x 2 K/W
  assert.match(await user.cell("Measures", "final("), /^40 /);
});

const named = (angle, body, block) => `<netlist>
<include library="pid"/>
<coordinate name="${angle}"/>
<body name="${body}" mass="1" x="2 m/s * t + sin(${angle})" y="-cos(${angle})"/>
<point name="tip" on="${body}" x="1"/>
<torsion-spring name="k" nodes="${angle} 0" torque="x^3"/>
<instance name="${block}" of="pid" in="x(${angle})"/>
<probe name="p" value="2 * ${block}.out + ${angle}"/>
</netlist>`;

scenario(
  "a coordinate, a body and a block are renamed wherever they are read, but not a law's own x",
  { files: { "m.xml": named("s", "bob", "C") }, views: [] },
  async (user) => {
    for (const [tag, label, name] of [
      ["coordinate", "coordinate", "x"],
      ["coordinate", "coordinate", "swing"],
      ["body", "body", "weight"],
      ["instance", "pid", "control"],
    ]) {
      await user.page.locator(".cm-line", { hasText: `<${tag}` }).click({ position: { x: 30, y: 5 } });
      await user.fill(label, name);
    }
    assert.equal(await user.text(), named("swing", "weight", "control"));
  },
);

const coupled = `<netlist>
<inductor name="La" nodes="a 0" value="1" draw-at="0 0 90"/>
<inductor name="Lb" nodes="b 0" value="1" draw-at="12 0 90"/>
<mutual-inductance name="K" inductors="La Lb" k="0.5" draw-at="6 0"/>
<npn name="Q" nodes="a b 0" draw-at="22 0 flip"/>
</netlist>`;

scenario(
  "a copied coupling is of the copied coils, and a label keeps off a flipped base",
  { files: { "m.xml": coupled }, views: [] },
  async (user) => {
    assert.ok((await user.centre(user.part("Q").locator(".name")))[0] < (await user.body("Q"))[0]);
    await user.page.locator(".surface").focus();
    await user.keys("Control+a", "Control+d");
    assert.match(await user.text(), /name="K1" inductors="La1 Lb1"/);
  },
);
