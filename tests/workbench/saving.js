// No work is lost.

import assert from "node:assert/strict";
import { browser, charged, rc, scenario, withServer } from "./scenario.js";
import { eventually, User } from "./support.js";

const edited = rc.replace("1 kOhm", "7 kOhm");
const kept = (user) => user.page.locator('[data-kept="true"]').waitFor();
const shows = (user, text) => eventually(async () => assert.equal(await user.text(), text));

scenario(
  "unsaved text survives a reload, and a restart with another browser",
  { files: { "rc.xml": rc }, views: [] },
  async (user, server) => {
    await user.retype(edited);
    await user.page.reload();
    await shows(user, edited);
    await kept(user);

    await server.stop();
    await server.start();
    const other = await User.at(browser, server, { views: [] });
    await other.button("rc.xml unsaved").click();
    await shows(other, edited);
    assert.equal(server.read("rc.xml"), rc);
    await other.button("Save").click();
    await eventually(() => assert.equal(server.shell("cat rc.xml; ls .galvo"), edited));
    await other.context.close();
  },
);

scenario(
  "what is typed while the server is down is there when it is back",
  { files: { "rc.xml": rc }, views: [] },
  async (user, server) => {
    await server.stop();
    await user.page.getByText("The server has stopped").waitFor();
    await user.retype(edited);
    await server.start(["rc.xml", "--port", server.address.port]);
    user.page.on("dialog", (question) => question.accept());
    await user.page.goto(server.address.href);
    await shows(user, edited);
  },
);

scenario("two tabs on one file each keep their edits", { files: { "rc.xml": rc }, views: [] }, async (user, server) => {
  const [second, theirs] = [await user.tab(server), rc.replace("1 uF", "9 uF")];
  for (const [each, text] of [
    [user, edited],
    [second, theirs],
  ]) {
    await each.retype(text);
    await kept(each);
  }
  await user.page.reload();
  await shows(user, edited);
  await second.page.close();

  const other = await User.at(browser, server, { views: [] });
  await shows(other, theirs);
  await other.button("Show those").click();
  await shows(other, edited);
  await other.button("Save").click();
  await eventually(() => assert.equal(server.read("rc.xml"), edited));
  await other.button("Show those").click();
  await shows(other, theirs);
  await other.button("Take the disk's").click();
  await eventually(() => assert.equal(server.shell("ls .galvo"), ""));
  await other.context.close();
});

withServer(
  "drafts are dropped only when the user says so",
  { files: { "rc.xml": rc }, args: ["rc.xml"] },
  async (server) => {
    for (const [time, text] of ["older", "newer"].entries())
      await server.ask("draft", {
        draft: { id: text, name: "rc.xml", text, base: null, time, replaces: [] },
        replaces: [],
      });
    const left = async () => (await server.ask("open", { name: "rc.xml" })).drafts.map((each) => each.text);
    const user = await User.at(browser, server, { views: [] });
    user.page.on("dialog", (question) => question.accept());
    await user.button("Keep mine").click();
    await user.button("Drop those").click();
    await eventually(async () => assert.deepEqual(await left(), ["newer"]));
    await user.button("galvo").click();
    await user.button("Drop the unsaved edits of rc.xml").click();
    await user.button("rc.xml").waitFor();
    assert.deepEqual(await left(), []);
    await user.context.close();
  },
);

scenario(
  "the gallery lists a new model that the server never had",
  { files: { ".galvo/damaged.draft": '{"name": 1}' }, args: [], views: [] },
  async (user, server) => {
    await user.button("New schematic").click();
    await user.pane("Text").waitFor();
    await server.stop();
    await user.retype(edited);
    await user.page.close();
    await server.start(["--port", server.address.port]);
    const later = await user.tab(server);
    await later.button("untitled.xml unsaved").click();
    await shows(later, edited);
    await later.button("Save").click();
    await later.fill("File name", "filter 1.2");
    await eventually(() => assert.equal(server.shell("cat 'filter 1.2.xml'; ls .galvo"), `${edited}damaged.draft\n`));
  },
);

const outer = rc.replace("1 kOhm", "R").replace("<transient", '<include file="value.xml"/><transient');
const value = (ohms) => `<netlist><param name="R" value="${ohms} Ohm"/></netlist>`;

scenario(
  "a change on the disk is read, or offered as a choice",
  { files: { "rc.xml": outer, "value.xml": value(1000) }, views: ["measures"] },
  async (user, server) => {
    server.write("value.xml", value(500));
    await eventually(async () => assert.equal(await user.cell("Measures", "final(out)"), charged(2)));
    server.write("rc.xml", rc);
    await shows(user, rc);

    await user.retype(edited);
    server.write("rc.xml", outer);
    await user.button("Take the disk's").click();
    await shows(user, outer);
    await user.button("Undo").click();
    await shows(user, edited);

    server.write("rc.xml", rc);
    await user.button("Save").click();
    await user.button("Keep mine").waitFor();
    assert.equal(server.read("rc.xml"), rc);
    await user.button("Keep mine").click();
    await user.button("Save").click();
    await eventually(() => assert.equal(server.read("rc.xml"), edited));
  },
);

// A limit on the size of a file fails a write partway, as a full disk does.
scenario(
  "a save that fails leaves the file whole, and the text in the page",
  { files: { "rc.xml": rc }, before: "ulimit -f 2", views: [] },
  async (user, server) => {
    const long = rc.replace("A filter.", "long ".repeat(600));
    await user.retype(long);
    await user.button("Save").click();
    await user.page.locator(".notice.failed", { hasText: "Cannot write 'rc.xml'" }).waitFor();
    await user.page.getByText("Only this browser has your unsaved edits").waitFor();
    assert.equal(server.read("rc.xml"), rc);
    assert.equal(String(await user.download(() => user.button("Download the text").click())), long);
  },
);

scenario(
  "saving keeps Windows line ends, and asks before it replaces another file",
  { files: { "rc.xml": rc.replaceAll("\n", "\r\n"), "other.xml": "mine" }, views: [] },
  async (user, server) => {
    await user.retype(edited);
    await user.keys("Control+s");
    await eventually(() => assert.equal(server.read("rc.xml"), edited.replaceAll("\n", "\r\n")));
    await user.keys("Control+Shift+S");
    await user.fill("File name", "other");
    await user.button("Replace").waitFor();
    assert.equal(server.read("other.xml"), "mine");
    await user.button("Replace").click();
    await eventually(() => assert.equal(server.read("other.xml"), edited));
  },
);
