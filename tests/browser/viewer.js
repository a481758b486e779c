// The real command, and its page in a real browser. LIFEJUMP and CHROMIUM name other programs.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

const PROGRAM = resolve(process.env.LIFEJUMP ?? "target/debug/lifejump");
const PATIENCE_MS = 30_000;

export function launch() {
  const names = ["chromium", "chromium-browser", "google-chrome"];
  const paths = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
  assert(executablePath, "install Chromium, or name it in CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** What another command prints, with `input` as its standard input. */
export const lifejump = (words, input) => execFileSync(PROGRAM, words, { input, encoding: "utf8" }).trim();

/** Waits until `get` gives `expected`, or a text that matches it. */
export async function until(get, expected) {
  for (const end = Date.now() + PATIENCE_MS; ; await new Promise((wake) => setTimeout(wake, 15))) {
    const value = await get();
    try {
      return expected instanceof RegExp ? assert.match(value, expected) : assert.deepEqual(value, expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export class Viewer {
  /** Starts `lifejump view` in a folder of its own, and opens its page. Both end with the `test`. */
  static async start(test, browser, words, options = {}) {
    const viewer = new Viewer();
    viewer.folder = mkdtempSync(join(tmpdir(), "lifejump-"));
    const stdio = ["ignore", "pipe", "ignore"];
    viewer.server = spawn(PROGRAM, ["view", "--no-open", ...words], { cwd: viewer.folder, stdio });
    viewer.context = await browser.newContext({
      viewport: { width: 1200, height: 800 },
      colorScheme: "dark",
      permissions: ["clipboard-read", "clipboard-write"],
      ...options,
    });
    viewer.context.setDefaultTimeout(PATIENCE_MS);
    const faults = [];
    viewer.context.on("weberror", (fault) => faults.push(fault.error().stack));
    viewer.context.on("console", (it) => it.text().includes("Content Security") && faults.push(it.text()));
    viewer.context.on("request", (it) => /^(blob:)?http:\/\/127\.0\.0\.1:/.test(it.url()) || faults.push(it.url()));
    test.after(async () => {
      await viewer.context.close();
      viewer.server.kill("SIGKILL");
      rmSync(viewer.folder, { recursive: true });
      assert.deepEqual(faults, []);
    });
    [viewer.address] = await once(createInterface({ input: viewer.server.stdout }), "line");
    viewer.page = await viewer.openTab();
    return viewer;
  }

  async openTab(address = this.address) {
    const page = await this.context.newPage();
    await page.goto(address);
    await until(() => page.textContent("#rule"), /./);
    return page;
  }

  /** Waits until the elements with these ids have these texts. */
  async shows(texts, page = this.page) {
    for (const [id, text] of Object.entries(texts)) {
      await until(async () => ((await page.isVisible(`#${id}`)) ? page.textContent(`#${id}`) : ""), text);
    }
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  click(command) {
    return this.page.click(`[data-command=${command}]:visible`);
  }

  /** Presses the key that asks a question, and answers it. */
  async answer(key, ...texts) {
    await this.press(key);
    for (const [at, text] of texts.entries()) await this.page.locator("#question input").nth(at).fill(text);
    await this.press("Enter");
  }

  /** Likewise, and waits until the answer is taken. */
  async tell(key, ...texts) {
    await this.answer(key, ...texts);
    await this.page.waitForSelector("#question", { state: "hidden" });
  }

  /** The middle of a cell on the screen. */
  pixel(x, y) {
    return this.page.evaluate(
      async ([x, y]) => {
        const { camera } = await import("./app.js");
        const [left, top, right, bottom] = camera.locate({ x: BigInt(x), y: BigInt(y), width: 1n, height: 1n });
        return [(left + right) >> 1, (top + bottom) >> 1];
      },
      [String(x), String(y)],
    );
  }

  async point(x, y) {
    await this.page.mouse.move(...(await this.pixel(x, y)));
  }

  /** Drags the mouse through these cells. */
  async drag(first, ...others) {
    await this.point(...first);
    await this.page.mouse.down();
    for (const cell of others) await this.point(...cell);
    await this.page.mouse.up();
  }

  /** The colour of the canvas in the middle of a cell, as `#rrggbb`. */
  async colour(x, y) {
    return this.page.evaluate(
      (at) => {
        const [left, top] = at.map((pixel) => pixel * devicePixelRatio);
        const { data } = document.getElementById("stage").getContext("2d").getImageData(left, top, 1, 1);
        return `#${[...data.slice(0, 3)].map((it) => it.toString(16).padStart(2, "0")).join("")}`;
      },
      await this.pixel(x, y),
    );
  }

  /** The colours on the canvas. */
  colours() {
    return this.page.evaluate(() => {
      const canvas = document.getElementById("stage");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return [...new Set(new Uint32Array(data.buffer))];
    });
  }

  /** The pattern on the server, as its position and its runs. This counts as saving it. */
  async cells() {
    const text = await (await fetch(`${this.address}download/rle`)).text();
    return `${text.match(/Pos=(\S+)/)?.[1] ?? "0,0"} ${text.replace(/^[#x].*\n/gm, "").trim()}`;
  }

  hasCells(expected) {
    return until(() => this.cells(), expected);
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async pasteText(text) {
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("Control+v");
  }

  /** Chooses files, each given by its name and its contents. */
  async open(files) {
    const [chooser] = await Promise.all([this.page.waitForEvent("filechooser"), this.click("open")]);
    const file = ([name, contents]) => ({ name, mimeType: "text/plain", buffer: Buffer.from(contents) });
    await chooser.setFiles(Object.entries(files).map(file));
  }

  async download(kind) {
    await this.click("download");
    const [file] = await Promise.all([this.page.waitForEvent("download"), this.click(`save-${kind}`)]);
    return { name: file.suggestedFilename(), bytes: readFileSync(await file.path()) };
  }

  /** Sends Ctrl-C, and gives the exit status. */
  async interrupt() {
    this.server.kill("SIGINT");
    return (await once(this.server, "exit"))[0];
  }
}
