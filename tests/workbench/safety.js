// The guards of the server, each tried on the test's own server and files.

import assert from "node:assert/strict";
import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { endless, rc, scenario, withServer } from "./scenario.js";

function statusOf({ address }, { path = `/${address.search}`, body, ...options } = {}) {
  return new Promise((done, fail) => {
    request(address.origin + path, { agent: false, ...options }, (reply) => done(reply.resume().statusCode))
      .on("error", fail)
      .end(body);
  });
}

const view = (server, text, name = "m.xml") => server.ask("view", { name, text, view: "waveforms", id: "waveforms" });
const messageOf = (answer) => answer.diagnostics.map((each) => each.message).join();

withServer("it listens on loopback, and needs its token, its host and its origin", {}, async (server) => {
  const { port, search, origin } = server.address;
  const hex = Number(port).toString(16).toUpperCase().padStart(4, "0");
  const listeners = [...readFileSync("/proc/net/tcp", "utf8").matchAll(new RegExp(`(\\w+):${hex} \\w+:0000 0A`, "g"))];
  assert.deepEqual(
    listeners.map((each) => each[1]),
    ["0100007F"],
  );
  assert.match(search, /^\?token=[0-9a-f]{32}$/);

  const list = { method: "POST", path: `/api/list${search}`, body: "{}" };
  assert.equal(await statusOf(server), 200);
  assert.equal(await statusOf(server, { ...list, headers: { origin } }), 200);
  for (const refused of [
    { path: "/" },
    { path: "/workbench.js" },
    { path: `/?token=${"0".repeat(32)}` },
    { ...list, path: "/api/list" },
    { headers: { host: `elsewhere.invalid:${port}` } },
    { ...list, headers: { origin: "http://elsewhere.invalid" } },
    { ...list, headers: { origin: "null" } },
  ]) {
    assert.equal(await statusOf(server, refused), 403, JSON.stringify(refused));
  }
  await server.stop();
  assert.notEqual((await server.start()).address.search, search);
});

const outside = {
  "../secret.xml": '<netlist><param name="secret" value="1"/></netlist>',
  "../secret.csv": "0,1\n1,2\n",
  "../secret.lib": ".param secret=1\n",
};

withServer(
  "it reads and writes only under its folder",
  { files: { ...outside, "sub/own.csv": "0,1\n1,2\n" } },
  async (server) => {
    symlinkSync(server.top, join(server.home, "up"));
    symlinkSync(join(server.top, "secret.xml"), join(server.home, "link.xml"));
    symlinkSync(join(server.top, "new.xml"), join(server.home, "dangling.xml"));
    const holding = (element) => rc.replace("<transient", `${element}<transient`);
    server.write("sub/relay.xml", '<netlist><include file="../../secret.xml"/></netlist>');
    for (const text of [
      ...["../secret.xml", "link.xml", "up/secret.xml", "sub/relay.xml", join(server.top, "secret.xml")].map((file) =>
        holding(`<include file="${file}"/>`),
      ),
      holding('<table name="curve" file="up/secret.csv"/>'),
      "deck\n.include ../secret.lib\nR1 a 0 1\n",
      "deck\nV1 a 0 PWL file=../secret.csv\nR1 a 0 1\n",
    ]) {
      assert.match(messageOf(await view(server, text)), /outside the folder/, text);
      assert.match(
        messageOf(await server.ask("download", { name: "m.xml", text, id: "netlist", extension: "xml" })),
        /outside the folder/,
        text,
      );
    }
    assert.ok((await view(server, holding('<table name="curve" file="../sub/own.csv"/>'), "sub/m.xml")).html);

    for (const name of [
      "../secret.xml",
      "link.xml",
      "up/new.xml",
      "dangling.xml",
      "none/../link.xml",
      "../home-2/new.xml",
    ]) {
      for (const action of ["open", "save"])
        assert.match(messageOf(await server.ask(action, { name, text: rc, base: null })), /outside the folder/, name);
    }
    assert.ok(!existsSync(join(server.top, "new.xml")));
    assert.deepEqual((await server.ask("list", {})).files, ["sub/relay.xml"]);
    assert.throws(() => server.shell("galvo serve --no-browser --port 0 link.xml"), /outside the folder/);
  },
);

withServer("a run past its time is ended, and the server goes on", { args: ["--time-limit", "1"] }, async (server) => {
  assert.match(messageOf(await view(server, endless)), /limit of 1 s/);
  assert.deepEqual((await server.ask("list", {})).files, []);
});

withServer(
  "size and memory have limits, and bad requests do no harm",
  { args: ["--memory-limit", "150"] },
  async (server) => {
    const post = (body) => statusOf(server, { method: "POST", path: `/api/view${server.address.search}`, body });
    assert.equal(await post("x".repeat(8_000_001)), 413);
    assert.equal(await post("{"), 400);
    assert.match(messageOf(await view(server, " ".repeat(2_000_001))), /limit of 2 MB/);
    assert.match(
      messageOf(
        await view(
          server,
          rc.replace(
            "<transient",
            '<repeat index="k" from="1" to="19000000"><resistor name="a_long_name_that_fills_the_memory_soon{k}" nodes="a_long_name_of_a_node_that_does_too{k} 0" value="1"/></repeat><transient',
          ),
        ),
      ),
      /limit of 150 MB/,
    );
    assert.ok((await view(server, rc)).html);
  },
);

const markup = "<u>x</u>";
const escaped = markup.replaceAll("<", "&lt;");
const odd = rc.replace('"RC"', `"${escaped}"`).replace('probe name="out"', `probe name="${escaped}"`);

scenario(
  "names stay text in the page",
  { files: { "<u>x.xml": odd }, views: ["waveforms", "schematic", "equations"] },
  async (user) => {
    await user.pane("Waveforms").locator(".u-label", { hasText: markup }).waitFor();
    assert.equal(await user.page.locator("u").count(), 0);
    await user.retype(odd.replace('name="C"', `name="${escaped}"`).replace("1 uF", escaped));
    await user.page.locator(".surface .value", { hasText: markup }).waitFor();
    await user.settled();
    assert.equal(await user.page.locator("u").count(), 0);
    await user.button("galvo").click();
    await user.button("<u>x.xml unsaved").waitFor();
  },
);
