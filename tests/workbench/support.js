// A server in a folder of its own, and a browser on its page. GALVO names the program.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as pause } from "node:timers/promises";
import { chromium } from "playwright-core";

export const galvo = process.env.GALVO;

/** In ms. Only a test that fails waits this long. */
const patience = Number(process.env.GALVO_PATIENCE ?? 90_000);

export function launchBrowser() {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  return chromium.launch({ executablePath, args, timeout: 3 * patience });
}

/** Tries a check until it passes, and gives what it returns. */
export async function eventually(check) {
  for (const due = Date.now() + patience; ; await pause(40)) {
    try {
      return await check();
    } catch (fault) {
      if (Date.now() > due) throw fault;
    }
  }
}

/** The server runs in `home`, so that a file named "../NAME" is outside its folder. */
export class Server {
  top = mkdtempSync(join(tmpdir(), "galvo-"));
  home = join(this.top, "home");

  constructor(files = {}) {
    mkdirSync(this.home);
    for (const [name, text] of Object.entries(files)) this.write(name, text);
  }

  write(name, text) {
    mkdirSync(dirname(join(this.home, name)), { recursive: true });
    writeFileSync(join(this.home, name), text);
  }

  read = (name) => readFileSync(join(this.home, name), "utf8");

  /** A command line, as a user would type it in the folder. */
  shell = (command) =>
    execFileSync("sh", ["-c", `galvo() { "$GALVO" "$@"; }; ${command}`], {
      cwd: this.home,
      encoding: "utf8",
      stdio: "pipe",
    });

  /** `before` is run first in its shell, as to set a limit. */
  async start(args = [], before = ":") {
    const port = args.includes("--port") ? [] : ["--port", "0"];
    const command = ["-c", `${before}; exec "$@"`, "sh", galvo, "serve", "--no-browser", ...port, ...args];
    this.process = spawn("sh", command, { cwd: this.home, stdio: ["ignore", "pipe", "ignore"] });
    this.ended = once(this.process, "exit");
    const failed = this.ended.then(([status]) => [`the server ended with status ${status}`]);
    const [line] = await Promise.race([once(createInterface(this.process.stdout), "line"), failed]);
    this.address = new URL(line);
    return this;
  }

  async stop() {
    this.process?.kill("SIGKILL");
    await this.ended;
  }

  async close() {
    await this.stop();
    rmSync(this.top, { recursive: true, force: true, maxRetries: 5 });
  }

  /** What the page would ask. Of a job, it gives the answer. */
  async ask(name, request) {
    const reply = await fetch(new URL(`/api/${name}${this.address.search}`, this.address), {
      method: "POST",
      body: JSON.stringify(request),
    });
    const lines = (await reply.text()).split("\n");
    const last = JSON.parse(lines.find((line) => !line.includes('"progress":')));
    return last.answer ?? last;
  }
}

/** A user at the page. */
export class User {
  faults = [];
  requests = [];

  /** `views` are those that are open at first. */
  static async at(browser, server, { views = ["waveforms", "sliders"], ...options } = {}) {
    const user = new User();
    user.context = await browser.newContext({
      viewport: { width: 1366, height: 768 },
      reducedMotion: "reduce",
      ...options,
    });
    user.context.setDefaultTimeout(patience);
    if (views) await user.context.addInitScript((ids) => (localStorage["galvo views"] ??= JSON.stringify(ids)), views);
    return user.open(server);
  }

  /** Another tab of the same browser. */
  tab = (server) => Object.assign(new User(), { context: this.context, faults: this.faults }).open(server);

  async open(server) {
    this.page = await this.context.newPage();
    this.page.on("pageerror", (fault) => this.faults.push(fault.stack));
    this.page.on("console", (said) => /Content Security/.test(said.text()) && this.faults.push(said.text()));
    this.page.on("request", (request) => this.requests.push(request.url()));
    await this.page.goto(server.address.href);
    await this.page.locator("main").waitFor();
    return this;
  }

  button = (name, within = this.page) => within.getByRole("button", { name, exact: true });
  pane = (name) => this.page.getByRole("region", { name, exact: true });
  part = (name) => this.page.locator(`.surface [data-part="${name}"]`);
  pin = (name, terminal) => this.part(name).locator(`[data-pin="${terminal}"]`).first();

  /** A test's text is short, so the editor shows all of its lines. */
  text = () => this.page.locator(".cm-line").evaluateAll((lines) => lines.map((line) => line.textContent).join("\n"));

  /** Until the canvas and every view show the text as it now is. */
  async settled() {
    await this.page.evaluate(() => new Promise(requestAnimationFrame));
    await this.page.waitForFunction(() => !document.querySelector('[aria-busy="true"]'));
  }

  async centre(locator) {
    const { x, y, width, height } = await locator.boundingBox();
    return [x + width / 2, y + height / 2];
  }

  body = (name) => this.centre(this.part(name).locator(".halo"));

  async drag(from, to) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down();
    await this.page.mouse.move(...to, { steps: 2 });
    await this.page.mouse.up();
  }

  /** From the palette, to so many squares from the middle of the canvas. */
  async place(title, x, y) {
    await this.page.getByLabel("Find a part").fill(title);
    await this.button(title).click();
    const [left, top] = await this.centre(this.page.locator(".surface"));
    await this.page.mouse.click(left + 20 * x, top + 20 * y);
  }

  async wire(from, to) {
    await this.drag(await this.centre(this.pin(...from)), await this.centre(this.pin(...to)));
  }

  async fill(label, value, within = this.page) {
    const field = within.getByLabel(label, { exact: true });
    await field.fill(value);
    await field.press("Enter");
  }

  /** Keys by their names, and words as they are typed. */
  async keys(...all) {
    for (const each of all)
      await (Array.isArray(each) ? this.page.keyboard.type(each[0]) : this.page.keyboard.press(each));
  }

  async retype(text) {
    await this.page.locator(".cm-content").focus();
    await this.keys("Control+a");
    await this.page.keyboard.insertText(text);
  }

  /** The value of a row in a view's table. */
  cell = (pane, row) => this.pane(pane).locator("tr", { hasText: row }).locator("td").nth(1).textContent();

  async download(click) {
    const [file] = await Promise.all([this.page.waitForEvent("download"), click()]);
    return readFileSync(await file.path());
  }
}
