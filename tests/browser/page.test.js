// What a user can do in the viewer, by area. Each test has a server of its own.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer as createSite } from "node:http";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, test } from "node:test";
import { gzipSync } from "node:zlib";
import { launch, lifejump, until, Viewer } from "./viewer.js";

const [LIVE, DEAD, OUTSIDE, FOUND] = ["#f4fbff", "#0d1117", "#181e27", "#ff8a1e"];
const FUSE = "@RULE Fuse\n@TABLE\nn_states:3\nneighborhood:oneDimensional\nsymmetries:reflect\n1,2,1,2\n";
/** A jump on this grid never ends. */
const ENDLESS = ["soup:999x999", "--torus", "2999", "--threads", "1"];

const browser = await launch();
after(() => browser.close());
const view = (t, words, options) => Viewer.start(t, browser, words, options);

test("look: the cells are where the pointer says, through drags, the wheel and keys", async (t) => {
  const viewer = await view(t, ["glider"]);
  const { page } = viewer;
  await until(() => Promise.all([viewer.colour(1, 0), viewer.colour(0, 0)]), [LIVE, DEAD]);
  const [x, y] = await viewer.pixel(1, 0);
  await page.mouse.move(x, y);
  await viewer.shows({ pointer: "1, 0 · alive", scale: "Scale 16:1" });
  await page.mouse.down();
  await page.mouse.move(x - 160, y + 32);
  await page.mouse.up();
  assert.deepEqual(await viewer.pixel(1, 0), [x - 160, y + 32]);
  for (let turn = 0; turn < 6; turn++) await page.mouse.wheel(0, -100);
  await viewer.shows({ scale: "Scale 64:1", pointer: "1, 0 · alive" });
  await viewer.press("ArrowRight", "ArrowRight", "8");
  await viewer.shows({ scale: "Scale 8:1" });
  await viewer.point(0, 0);
  await viewer.shows({ pointer: "0, 0 · dead" });

  await until(async () => (await viewer.colours()).length, 4);
  await viewer.press("l");
  await until(async () => (await viewer.colours()).length, 2);
  await viewer.press("T");
  await until(() => Promise.all([viewer.colour(1, 0), viewer.colour(0, 0)]), ["#0f1c33", "#ffffff"]);
});

test("look: from a pattern 10^99 wide down to one cell, which is then edited", async (t) => {
  const viewer = await view(t, ["gosper-gun"]);
  await viewer.press("t");
  await viewer.tell("g", "10^100");
  await viewer.shows({ generation: "1.00e100", population: "1.67e99", scale: /^Scale 1:(2\^3\d\d|\d\.\d\de96)$/ });
  await until(async () => (await viewer.colours()).length > 2, true);
  await viewer.page.mouse.move(600, 400);
  await viewer.shows({ pointer: /\(100 digits\) · dead$/ });

  await viewer.press("j");
  await viewer.shows({ scale: "Scale 8:1" });
  const { x, y } = await viewer.page.evaluate(async () => (await import("./app.js")).camera.middle);
  assert(x > 10n ** 98n);
  await until(() => viewer.colour(x, y), LIVE);
  await viewer.press("d");
  await viewer.drag([x, y]);
  await until(() => viewer.colour(x, y), DEAD);
  const exact = BigInt(lifejump(["population", "gosper-gun", "-g", "10^100"]));
  await until(() => viewer.click("copy-population").then(() => viewer.clipboard()), String(exact - 1n));

  await viewer.tell("c", "0", "2^2");
  await viewer.page.mouse.move(600, 400);
  await viewer.shows({ pointer: "0, 4 · alive" });
});

test("look: far off the dots are shaded, and a rule has its colours and a grid its edges", async (t) => {
  const viewer = await view(t, ["soup:3000x3000:1:0.1"]);
  await until(async () => (await viewer.colours()).length > 6, true);
  await viewer.open({ "wire.rle": "x = 4, y = 1, rule = WireWorld:T8,5\nBA2C!" });
  await viewer.shows({ rule: "WireWorld:T8,5", name: "wire" });
  const [left, top] = [2, 2];
  const row = () => Promise.all([-1, 0, left, left + 1, left + 2].map((x) => viewer.colour(x, top)));
  await until(row, [OUTSIDE, "#303030", "#ffffff", "#0080ff", "#ff8000"]);
  await viewer.point(left + 2, top);
  await viewer.shows({ pointer: "4, 2 · state 3" });
});

test("run: steps, any step size, expressions, going back, reset, and speeding up", async (t) => {
  const viewer = await view(t, ["gosper-gun"]);
  const isAt = (generation) => {
    const population = lifejump(["population", "gosper-gun", "-g", String(generation)]);
    const grouped = (number) => BigInt(number).toLocaleString("en");
    return viewer.shows({ generation: grouped(generation), population: grouped(population) });
  };
  await viewer.press(" ", " ", " ");
  await isAt(3);
  await viewer.press("+", "+", "+", "Tab");
  await isAt(11);
  await viewer.tell("G", "3*10^3");
  await viewer.press("Tab", "b");
  await isAt(3010);
  await viewer.tell("g", "+2^20");
  await isAt(3010 + 2 ** 20);
  await viewer.tell("g", "-2^20-10");
  await isAt(3000);
  await viewer.click("reset");
  await isAt(0);

  await viewer.tell("G", "1");
  await viewer.press("-");
  await viewer.shows({ speed: "32/s" });
  await viewer.click("play");
  await viewer.shows({ generation: /\d\d/ });
  await viewer.press("H");
  await viewer.shows({ speed: /^Step (?!1$)/ });
  await viewer.press("Enter");
  await until(() => viewer.page.getAttribute("#play use", "href"), "icons.svg#play");
  const { numbers } = await viewer.page.evaluate(async () => (await import("./app.js")).app.status);
  assert.equal(numbers.population, lifejump(["population", "gosper-gun", "-g", numbers.generation]));
});

test("run: a long jump shows its progress, lets one look, and stops", async (t) => {
  const viewer = await view(t, ENDLESS);
  await viewer.tell("g", "2^64");
  await viewer.shows({ "busy-title": "Going to generation 1.84e19", "busy-detail": /^At [1-9].* of .*iB$/ });
  await viewer.press("8");
  await viewer.tell("c", "2000", "2000");
  await until(async () => (await viewer.colours()).length <= 4, true);
  await viewer.click("stop");
  await viewer.shows({ busy: "", generation: /^[1-9]/ });
  await viewer.press("z");
  await viewer.shows({ generation: "0" });
});

test("measure: exact numbers, the chart, what a selection is, and its copies", async (t) => {
  const viewer = await view(t, ["gosper-gun", "-g", "120"]);
  await viewer.shows({ generation: "120" });
  await viewer.press("i");
  await viewer.shows({ "chart-x": "Generations 0 to 120", "chart-y": "Cells 36 to 56", comments: /Bill Gosper/ });
  await viewer.press(" ");
  await viewer.shows({ "chart-x": "Generations 0 to 121" });
  assert.equal((await viewer.page.getAttribute("#chart-line", "d")).split(" ").length, 3);
  await viewer.press("b", "f");
  await viewer.shows({ generation: "120" });
  const { x, y, width, height } = JSON.parse(lifejump(["run", "gosper-gun", "-g", "120", "--json"])).bbox;
  await viewer.click("copy-bounds");
  await until(() => viewer.clipboard(), [x, y, width, height].join());

  await viewer.press("A");
  await viewer.shows({ "report-facts": /Linear growth.*1 × glider/ });
  await viewer.press("Escape", "f", "s");
  await viewer.drag([width - 4, height - 4], [Number(width) + 1, Number(height) + 1]);
  await viewer.page.click("#selection [data-command=analyze]");
  await viewer.shows({ "report-title": "Glider", "report-facts": /xq4_153.*c\/4 diagonal/ });
  await viewer.click("find");
  await viewer.shows({ "selection-size": "6 × 6 · 4 found" });
  const cells = lifejump(["run", "gosper-gun", "-g", "120", "-o", "-", "--format", "csv"]).split("\n");
  const other = cells.map((line) => line.split(",").map(Number)).find(([, y]) => y > 15 && y < 21);
  await until(() => Promise.all([viewer.colour(...other), viewer.colour(0, 4)]), [FOUND, LIVE]);
});

test("edit: drawing, the selection and the clipboard, each undone and redone", async (t) => {
  const viewer = await view(t, []);
  await viewer.shows({ "welcome-title": "An empty plane" });
  await viewer.page.click("#welcome [data-command=draw]");
  const history = ["0,0 !"];
  const leaves = async (cells) => {
    await viewer.hasCells(cells);
    history.push(cells);
  };
  await viewer.drag([0, 0], [4, 0], [4, 2]);
  await leaves("0,0 5o$4bo$4bo!");
  await viewer.click("erase");
  await viewer.drag([1, 0]);
  await leaves("0,0 ob3o$4bo$4bo!");
  await viewer.click("select");
  await viewer.drag([0, 0], [4, 2]);
  await viewer.shows({ "selection-size": "5 × 3" });
  await viewer.click("flip-x");
  await leaves("0,0 3obo$o$o!");
  await viewer.press(">");
  await leaves("1,-1 3o$2bo$2bo2$2bo!");
  await viewer.press("y");
  await leaves("1,-1 2bo2$2bo$2bo$3o!");
  await viewer.drag([2, 0], [12, 5]);
  await leaves("11,4 2bo2$2bo$2bo$3o!");
  await viewer.press("Control+x");
  await leaves("0,0 !");
  await until(() => viewer.clipboard(), /^x = 3, y = 5, rule = B3\/S23\n2bo2\$2bo\$2bo\$3o!$/m);
  await viewer.point(-5, 0);
  await viewer.press("Control+v");
  await leaves("-6,-2 2bo2$2bo$2bo$3o!");
  await viewer.point(0, 0);
  await viewer.pasteText("x = 3, y = 1\r\n3o!\r\n");
  await leaves("-6,-2 2bo2$2bo2b3o$2bo$3o!");
  await viewer.tell("5", "100");
  await viewer.press("Alt+ArrowUp");
  history.push(history.at(-1));
  await leaves("-6,-2 2bo$5b3o$2bo$2bo$3o!");
  await viewer.press("Shift+Delete");
  await leaves("-1,-1 3o!");
  await viewer.press("Delete");
  await leaves("0,0 !");

  for (const cells of history.slice(0, -1).reverse())
    await viewer.press("Control+z").then(() => viewer.hasCells(cells));
  for (const cells of history.slice(1)) await viewer.press("Control+y").then(() => viewer.hasCells(cells));
});

test("edit: the rule and the grid change, and states are picked", async (t) => {
  const viewer = await view(t, ["blinker"]);
  await viewer.tell("r", "345/2/4", "T20,10");
  await viewer.shows({ rule: "345/2/4:T20,10" });
  await viewer.press("d");
  await viewer.page.click("#states >> text=3");
  await viewer.drag([2, 4], [-3, 4]);
  await viewer.hasCells("-10,-5 3A4$3C!");
  await viewer.answer("r", "B3/S23", "");
  await viewer.shows({ "question-error": /State 3 is used/ });
  await viewer.press("Escape", "z", "z");
  await viewer.shows({ rule: "B3/S23", population: "3", states: "" });
});

test("files: opening by button, drop, text and gallery; with a rule file; and downloads", async (t) => {
  const viewer = await view(t, []);
  const { page } = viewer;
  await viewer.pasteText("#N Pasted\nx = 2, y = 1, rule = B36/S23\n2o!");
  await viewer.shows({ name: "Pasted", rule: "B36/S23" });
  await viewer.open({
    "gun.mc.gz": gzipSync(`${lifejump(["run", "gosper-gun", "-g", "99", "-o", "-", "--format", "mc"])}\n`),
  });
  await viewer.shows({ name: "gosper-gun", generation: "99" });

  await viewer.open({ "fuse.rle": "x = 3, y = 1, rule = Fuse\nB2A!" });
  await viewer.shows({ toast: /Cannot open fuse.rle.*drop the rule file/, generation: "99" });
  const dataTransfer = await page.evaluateHandle((text) => {
    const data = new DataTransfer();
    data.items.add(new File([text], "Fuse.rule"));
    return data;
  }, FUSE);
  await page.dispatchEvent("#stage", "drop", { dataTransfer });
  await viewer.shows({ name: "fuse", rule: "Fuse" });
  await viewer.press(" ");
  await viewer.shows({ generation: "1" });
  const saved = await viewer.download("mc");
  assert.match(lifejump(["run", "-", "-o", "-"], saved.bytes), /rule = Fuse\n2BA!/);

  await viewer.click("patterns");
  await until(
    () => page.$$eval("#gallery img", (all) => all.length > 20 && all.every((it) => it.naturalWidth > 0)),
    true,
  );
  await page.click("#gallery >> text=acorn");
  await viewer.shows({ name: "acorn", population: "7" });
  const [rle, png] = [await viewer.download("rle"), await viewer.download("png")];
  assert.deepEqual([rle.name, lifejump(["diff", "acorn", "-"], rle.bytes)], ["acorn.rle", "same"]);
  assert.deepEqual([png.name, png.bytes.toString("latin1", 1, 4)], ["acorn.png", "PNG"]);
  await viewer.press("z");
  await viewer.shows({ name: "fuse", generation: "1" });
});

test("bad input is named in the page, a pattern's text stays text, and nothing changes", async (t) => {
  const viewer = await view(t, ["gosper-gun", "--memory", "40MiB", "--threads", "1"]);
  const cells = await viewer.cells();
  await viewer.open({ "typo.rle": "x = 3, y = 1\n3q!" });
  await viewer.shows({ toast: /^Cannot open typo.rle: line 2/ });
  await viewer.open({ "huge.rle": Buffer.alloc(3 << 20) });
  await viewer.shows({ toast: /it has 3 MiB, and an upload may have/ });
  await viewer.pasteText("Dear all,");
  await viewer.shows({ toast: /^Cannot paste/ });
  await viewer.answer("g", "1.5");
  await viewer.shows({ "question-error": /whole numbers/ });
  await viewer.press("Escape");
  await viewer.tell("g", "7^20000");
  await viewer.shows({ toast: /^Out of memory/, generation: "0" });
  assert.deepEqual([await viewer.cells(), await viewer.page.isDisabled("[data-command=undo]")], [cells, true]);

  const markup = "<img src=x onerror=alert(1)><b>bold</b>";
  await viewer.open({ "two.rle": `#N ${markup}\n#C ${markup}\nx = 1, y = 1\no!\nx = 2, y = 1\n2o!` });
  await viewer.page.click("#toast button:has-text('Open anyway')");
  await viewer.press("i");
  await viewer.shows({ name: markup, comments: markup, population: "1" });
});

test("no edit is lost to a reload, a dropped connection or Ctrl-C, and tabs agree", async (t) => {
  const viewer = await view(t, ["block"]);
  // As `ssh -L` does, from another port.
  const [links, address] = [new Set(), new URL(viewer.address)];
  let isUp = true;
  const tunnel = createServer((near) => {
    if (!isUp) return near.destroy();
    const far = connect(address.port, "127.0.0.1");
    for (const end of [near, far]) links.add(end.on("error", () => {}));
    near.pipe(far).pipe(near);
  });
  await once(tunnel.listen(0, "127.0.0.1"), "listening");
  t.after(() => tunnel.close());
  const direct = viewer.page;
  viewer.page = await viewer.openTab(viewer.address.replace(`:${address.port}/`, `:${tunnel.address().port}/`));

  await viewer.press("]", "d");
  await viewer.drag([5, 0]);
  await viewer.shows({ population: "5" }, direct);
  await viewer.page.reload();
  await viewer.shows({ population: "5", scale: "Scale 24:1" });

  isUp = false;
  for (const link of links) link.destroy();
  await viewer.shows({ offline: /connection to lifejump is lost/ });
  await viewer.press("d");
  await viewer.drag([7, 0], [9, 0]);
  isUp = true;
  await viewer.shows({ offline: "", population: "8" });

  assert.equal(await viewer.interrupt(), 130);
  assert.equal(lifejump(["population", join(viewer.folder, "view.rescued.mc")]), "8");
  await viewer.shows({ offline: /lost/ }, direct);
});

test("the keyboard alone draws, selects and reaches the buttons, and ? lists the keys", async (t) => {
  const viewer = await view(t, []);
  await viewer.press("d", ".", "ArrowDown", "Shift+ArrowRight", "Shift+ArrowRight");
  await viewer.hasCells("0,0 o$3o!");
  await viewer.press("s", "Shift+ArrowLeft", "Delete");
  await viewer.hasCells("0,0 o$o!");
  await viewer.press("Shift+Tab");
  assert.equal(await viewer.page.evaluate(() => document.activeElement.ariaLabel), "Go to a generation");
  await viewer.press("Enter");
  await viewer.page.keyboard.type("7\n");
  await viewer.shows({ generation: "7", question: "" });
  await viewer.press("?");
  await viewer.shows({ keys: /Play or pauseEnter.*Fit the patternF/ });
});

test("on a phone every control is on the screen, two fingers zoom, and one draws", async (t) => {
  const phone = { viewport: { width: 360, height: 700 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };
  const viewer = await view(t, ["block"], phone);
  await viewer.press("a");
  await viewer.shows({ "selection-size": "2 × 2" });
  const covered = await viewer.page.$$eval("button", (buttons) =>
    buttons
      .filter((it) => it.checkVisibility())
      .filter((it) => {
        const { left, top, right, bottom } = it.getBoundingClientRect();
        return [left + 6, right - 6].some((x) => !it.contains(document.elementFromPoint(x, (top + bottom) / 2)));
      })
      .map((it) => it.title),
  );
  assert.deepEqual(covered, []);

  await viewer.page.tap("[data-command=deselect]");
  await viewer.page.tap("#tools [data-command=draw]");
  const screen = await viewer.context.newCDPSession(viewer.page);
  const touch = (type, ...xs) =>
    screen.send("Input.dispatchTouchEvent", { type, touchPoints: xs.map((x, id) => ({ x, y: 350, id })) });
  await touch("touchStart", 140, 180);
  await touch("touchMove", 120, 200);
  await touch("touchEnd");
  await viewer.shows({ scale: "Scale 32:1", population: "4" });
  await viewer.page.touchscreen.tap(...(await viewer.pixel(-2, 0)));
  await viewer.hasCells("-2,0 ob2o$2b2o!");
});

test("another site can show the page in a frame, as a notebook does, but cannot use the server itself", async (t) => {
  const viewer = await view(t, ["glider", "--play", "--delay", "1ms", "--step", "4"]);
  const site = createSite((_, response) => {
    response.writeHead(200, { "Content-Type": "text/html" });
    response.end(`<iframe src="${viewer.address}" width="900" height="600"></iframe>`);
  });
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  const { page } = viewer;
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  await until(() => page.frameLocator("iframe").locator("#generation").textContent(), /\d\d/);
  const opens = (address) =>
    new Promise((settle) =>
      Object.assign(new WebSocket(address), { onopen: () => settle(true), onerror: () => settle(false) }),
    );
  assert.equal(await page.evaluate(opens, `${viewer.address.replace("http", "ws")}socket/1`), false);
});
