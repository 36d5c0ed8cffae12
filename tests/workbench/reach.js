// The gallery, decks, downloads and commands.

import assert from "node:assert/strict";
import { charged, rc, scenario, withServer } from "./scenario.js";

scenario("the first screen is a gallery of the library", { views: ["poles"] }, async (user, server) => {
  assert.equal(await user.page.locator(".card").count(), server.shell("galvo new").trim().split("\n").length);
  await user.page.getByLabel("Search the models").fill("series rlc circuit");
  await user.button("Series RLC circuit").locator("svg").waitFor();
  await user.button("Series RLC circuit").click();
  // 1 / (2 pi sqrt(40 mH x 1 uF))
  assert.equal(await user.cell("Poles", "-750"), "795.8 Hz");
  await user.page.goBack();
  await user.page.locator(".card").first().waitFor();
});

const deck = "RC\nV1 in 0 10\nR1 in out 1k\nC1 out 0 1u\n.tran 10u 1m uic\n.print tran v(out)\n.end\n";

scenario(
  "a deck opens, slides, and becomes a netlist",
  { files: { "rc.cir": deck }, views: ["sliders", "measures"] },
  async (user) => {
    assert.equal(await user.cell("Measures", "final("), charged(1));
    await user.part("R1").first().waitFor();
    await user.page.getByRole("slider", { name: "C1" }).press("Home");
    await user.settled();
    assert.equal(await user.text(), deck.replace("0 1u", "0 0.1u"));
    assert.equal(await user.cell("Measures", "final("), charged(10));
    await user.button("Open as a netlist, to draw on").click();
    await user.pin("C1", 0).waitFor({ state: "attached" });
  },
);

scenario(
  "a download is of the unsaved text, and its command repeats it",
  { files: { "it's.xml": rc }, views: ["waveforms"] },
  async (user, server) => {
    await user.fill("for", "2 ms");
    await user.button("Download", user.pane("Waveforms")).click();
    const csv = String(await user.download(() => user.button("csv").click()));
    const [time, last] = csv.trim().split("\n").at(-1).split(",").map(Number);
    assert.equal(time, 2e-3);
    assert.ok(Math.abs(last - 10 * (1 - Math.exp(-2))) < 1e-3);
    const command = await user.page.locator("dialog code").textContent();
    await user.keys("Escape");
    await user.button("Save").click();
    await user.page.getByText("Saved it's.xml").waitFor();
    server.shell(command);
    assert.equal(server.read("it's_waveforms.csv"), csv);
    assert.equal(server.shell(await user.page.locator(".command").textContent()), csv);

    await user.button("Download…").click();
    const png = await user.download(() =>
      user.button("png", user.page.getByRole("group", { name: "Pictures: Schematic" })).click(),
    );
    assert.equal(png.toString("latin1", 1, 4), "PNG");
  },
);

withServer("every download that is offered can be made", {}, async (server) => {
  const text = rc.replace("10 V", "sin(2 * pi * 1 kHz * t)");
  for (const { id, extensions } of (await server.ask("greet", {})).downloads) {
    for (const extension of extensions) {
      const made = await server.ask("download", { name: "rc.xml", text, id, extension });
      assert.equal(made.file, `rc_${id}.${extension}`, JSON.stringify(made));
    }
  }
  assert.equal(server.shell("find . -mindepth 1"), "./.galvo\n");
});

scenario("exported code has the name of its file", { files: { "2 low-pass.xml": rc }, views: [] }, async (user) => {
  await user.button("Download…").click();
  const made = async (extension) => String(await user.download(() => user.button(extension).click()));
  assert.match(await made("mo"), /^model model_2_low_pass_modelica\b/m);
  await user.page.getByText("-o model_2_low_pass_modelica.mo").waitFor();
  assert.match(await made("c"), /int model_2_low_pass_code_step\(/);
  assert.match(await made("fmu"), /^PK[^]*modelDescription\.xml/);
});
