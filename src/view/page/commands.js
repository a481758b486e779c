// Everything that a button or a key can do. The keys are Golly's where it has one.

import { app, camera, changed, connection, extent, intend, moved, selection } from "./app.js";
import { askCell, askFill, askGeneration, askRule, askStep, fillGallery, showDialog } from "./dialogs.js";
import { byId, setting, tell } from "./dom.js";
import { copy, copyText, download, paste } from "./files.js";
import { showReport } from "./inspector.js";
import { middle, toCell } from "./numbers.js";
import { arrow, drawAtCursor, select, target } from "./tools.js";

/**
 * @typedef {object} Command
 * @property {string} title
 * @property {(key: string) => unknown} run
 * @property {string[]} [keys] `Mod` is Ctrl, or Command on a Mac.
 * @property {string[]} [shownKeys] What the help lists in place of `keys`.
 * @property {string} [icon]
 * @property {string} [label] The word beside its icon.
 * @property {(status: Status) => boolean} [isOn]
 * @property {(status: Status) => unknown} [isPossible]
 */

/** The zoom at which a cell is 1, 2, 4, 8 or 16 pixels wide, by its key. */
const SCALES = new Map(Object.entries({ 1: 0, 2: 1, 4: 3, 8: 5, 6: 7 }));
const ARROWS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"];

/** @type {(key: string) => [number, number]} */
const direction = (key) => [
  Number(key.endsWith("Right")) - Number(key.endsWith("Left")),
  Number(key.endsWith("Down")) - Number(key.endsWith("Up")),
];

/** @type {(isWhole: boolean, isBack: boolean) => () => unknown} */
const step = (isWhole, isBack) => () => intend("step", { is_whole: isWhole, is_back: isBack });

/** @type {(symmetry: string) => () => unknown} */
const turn = (symmetry) => () => intend("turn", { symmetry });

/** @type {(name: Tool, title: string, keys: string[]) => Command} */
const tool = (name, title, keys) => ({
  title,
  keys,
  icon: name,
  run: () => Object.assign(app, { tool: name, cursor: name === "pan" ? undefined : app.cursor }),
  isOn: () => app.tool === name,
});

/** @type {(move: (key: string) => void) => (key: string) => void} */
const look = (move) => (key) => {
  move(key);
  moved();
};

/** @type {(setting: "follows" | "hasGridLines" | "showsDetails") => Pick<Command, "run" | "isOn">} */
const toggle = (setting) => ({ run: () => Object.assign(app, { [setting]: !app[setting] }), isOn: () => app[setting] });

/** @param {"light" | "dark"} theme */
export function setTheme(theme) {
  app.theme = theme;
  document.documentElement.dataset.theme = theme;
  changed();
}

/** From far off, zooming in step by step loses a thin stream. */
async function dive() {
  const cell = await connection.request({ ask: "near", at: target() });
  if (!cell) return tell("there are no cells to zoom to");
  camera.centreOn(toCell(cell));
  camera.zoom = Math.max(camera.zoom, SCALES.get("8") ?? 0);
  moved();
}

function copyBounds() {
  const bounds = app.status?.numbers.bounds;
  return bounds && copyText("bounds, as x,y,width,height", [bounds.x, bounds.y, bounds.width, bounds.height].join());
}

/** @type {Record<string, Record<string, Command>>} By the headings of the help. */
export const GROUPS = {
  Run: {
    play: {
      title: "Play or pause",
      keys: ["Enter"],
      icon: "play",
      run: () => intend(app.status?.is_playing || app.status?.busy?.jump ? "stop" : "play"),
    },
    stop: { title: "Stop", keys: ["Escape"], run: () => intend("stop") },
    next: { title: "Next generation", keys: [" "], icon: "next", run: step(false, false) },
    step: { title: "Next step", keys: ["Tab", "n"], icon: "step", run: step(true, false) },
    back: {
      title: "Back one generation",
      keys: ["b", "Shift+ "],
      icon: "back",
      run: step(false, true),
      isPossible: (status) => !status.is_at_start,
    },
    "step-back": { title: "Back one step", keys: ["B"], run: step(true, true) },
    reset: {
      title: "Back to the start",
      keys: ["Home", "Mod+r"],
      icon: "reset",
      run: () => intend("reset"),
      isPossible: (status) => !status.is_at_start,
    },
    go: { title: "Go to a generation", keys: ["g"], icon: "flag", label: "Go to", run: askGeneration },
    faster: { title: "Faster", keys: ["+", "="], shownKeys: ["+"], icon: "plus", run: () => intend("faster") },
    slower: { title: "Slower", keys: ["-", "_"], shownKeys: ["-"], icon: "minus", run: () => intend("slower") },
    "set-step": { title: "Set the step", keys: ["G"], run: askStep },
    "speed-up": {
      title: "Speed up by itself",
      keys: ["H"],
      icon: "bolt",
      run: () => intend("speed-up", { is_on: !app.status?.speeds_up }),
      isOn: (status) => status.speeds_up,
    },
  },
  Look: {
    "zoom-in": { title: "Zoom in", keys: ["]"], icon: "plus", run: look(() => camera.zoomBy(1)) },
    "zoom-out": { title: "Zoom out", keys: ["["], icon: "minus", run: look(() => camera.zoomBy(-1)) },
    "zoom-far": {
      title: "Zoom out or in 32 times",
      keys: ["{", "}"],
      run: look((key) => camera.zoomBy(key === "}" ? 10 : -10)),
    },
    scale: {
      title: "1, 2, 4, 8 or 16 pixels a cell",
      keys: [...SCALES.keys()].sort((a, b) => (SCALES.get(a) ?? 0) - (SCALES.get(b) ?? 0)),
      run: look((key) => camera.zoomBy((SCALES.get(key) ?? 0) - camera.zoom)),
    },
    dive: { title: "Zoom to the nearest cells", keys: ["j"], icon: "dive", run: dive },
    fit: { title: "Fit the pattern", keys: ["f"], icon: "fit", run: () => camera.fit(extent()) },
    "fit-selection": { title: "Fit the selection", keys: ["F"], run: look(() => camera.fit(selection() ?? extent())) },
    follow: {
      title: "Follow the pattern",
      keys: ["t"],
      icon: "follow",
      isOn: () => app.follows,
      run: (key) => {
        toggle("follows").run(key);
        if (app.follows) camera.fit(extent());
      },
    },
    middle: { title: "Go to its middle", keys: ["m"], run: look(() => camera.centreOn(middle(extent()))) },
    centre: { title: "Go to a cell", keys: ["c"], icon: "pin", run: askCell },
    "grid-lines": { title: "Grid lines", keys: ["l"], ...toggle("hasGridLines") },
    theme: {
      title: "Light or dark",
      keys: ["T"],
      icon: "theme",
      run: () => {
        setTheme(app.theme === "dark" ? "light" : "dark");
        setting("localStorage", "theme", app.theme);
      },
    },
  },
  Tools: {
    pan: tool("pan", "Pan", ["p", "F4"]),
    draw: tool("draw", "Draw", ["d", "F2"]),
    erase: tool("erase", "Erase", ["e"]),
    select: tool("select", "Select and move", ["s", "F3"]),
    arrows: {
      title: "Pan, or move the tool's cursor",
      keys: ARROWS,
      shownKeys: ["Arrows"],
      run: (key) => arrow(...direction(key), false),
    },
    "shift-arrows": {
      title: "Draw, erase or select with it",
      keys: ARROWS.map((key) => `Shift+${key}`),
      shownKeys: ["Shift+Arrows"],
      run: (key) => arrow(...direction(key), true),
    },
    toggle: { title: "Change the cell at the cursor", keys: ["."], run: drawAtCursor },
    state: {
      title: "Draw the next state",
      keys: ["w"],
      run: () => Object.assign(app, { state: (app.state % (app.about.states - 1)) + 1, tool: "draw" }),
    },
    rule: { title: "Change the rule or the grid", keys: ["r"], run: askRule },
    undo: {
      title: "Undo",
      keys: ["z", "Mod+z"],
      icon: "undo",
      run: () => intend("undo"),
      isPossible: (status) => status.undo || status.is_playing,
    },
    redo: {
      title: "Redo",
      keys: ["Z", "Mod+Shift+z", "Mod+y"],
      shownKeys: ["Z", "Mod+y"],
      icon: "redo",
      run: () => intend("redo"),
      isPossible: (status) => status.redo,
    },
  },
  Selection: {
    "select-all": { title: "Select all", keys: ["a", "Mod+a"], run: () => intend("select-all") },
    shrink: { title: "Shrink to its cells", keys: ["S"], run: () => intend("shrink") },
    deselect: { title: "Select nothing", keys: ["k"], icon: "close", run: () => select(undefined) },
    cut: { title: "Cut", keys: ["Mod+x"], icon: "cut", run: () => copy("cut") },
    copy: { title: "Copy as RLE", keys: ["Mod+c"], icon: "copy", run: () => copy("copy") },
    paste: { title: "Paste", keys: ["v"], shownKeys: ["v", "Mod+v"], icon: "paste", run: () => paste("live") },
    "paste-box": { title: "Paste with the dead cells", keys: ["V"], run: () => paste("copy") },
    move: {
      title: "Move by one cell",
      keys: ARROWS.map((key) => `Alt+${key}`),
      shownKeys: ["Alt+Arrows"],
      run: (key) => intend("move", { by: { x: BigInt(direction(key)[0]), y: BigInt(direction(key)[1]) } }),
    },
    "rotate-left": { title: "Rotate anticlockwise", keys: ["<"], icon: "left", run: turn("rotate-270") },
    "rotate-right": { title: "Rotate clockwise", keys: [">"], icon: "right", run: turn("rotate-90") },
    "flip-x": { title: "Flip left to right", keys: ["x"], icon: "flipx", run: turn("flip-x") },
    "flip-y": { title: "Flip top to bottom", keys: ["y"], icon: "flipy", run: turn("flip-y") },
    clear: {
      title: "Clear",
      keys: ["Delete", "Backspace"],
      shownKeys: ["Delete"],
      icon: "clear",
      run: () => intend("clear"),
    },
    "clear-outside": { title: "Clear outside", keys: ["Shift+Delete"], run: () => intend("clear-outside") },
    fill: { title: "Fill at random", keys: ["5", "Mod+5"], icon: "fill", run: askFill },
  },
  Measure: {
    details: { title: "Chart, bounds and comments", keys: ["i"], icon: "more", ...toggle("showsDetails") },
    analyze: {
      title: "Analyse the selection, or all",
      keys: ["A"],
      icon: "analyze",
      label: "Analyse",
      run: () => intend("analyze").then(showReport),
    },
    find: {
      title: "Highlight the selection's copies",
      keys: ["/"],
      icon: "find",
      label: "Find",
      run: () => intend(app.status?.found ? "forget-found" : "find"),
      isOn: (status) => status.found !== null,
    },
    "close-report": { title: "Close", icon: "close", run: () => Object.assign(byId("report"), { hidden: true }) },
    "copy-generation": {
      title: "Copy the exact generation",
      icon: "copy",
      run: () => copyText("generation", app.status?.numbers.generation ?? ""),
    },
    "copy-population": {
      title: "Copy the exact population",
      icon: "copy",
      run: () => copyText("population", app.status?.numbers.population ?? ""),
    },
    "copy-bounds": { title: "Copy the exact bounds", icon: "copy", run: copyBounds },
  },
  Files: {
    patterns: {
      title: "Built-in patterns",
      keys: ["P"],
      icon: "patterns",
      label: "Patterns",
      run: () => fillGallery("gallery").then(() => showDialog("patterns")),
    },
    open: { title: "Open a file", keys: ["o", "Mod+o"], icon: "open", label: "Open", run: () => byId("file").click() },
    new: { title: "Start on an empty plane", keys: ["N"], run: () => intend("builtin", { name: "empty" }) },
    download: {
      title: "Download",
      keys: ["Mod+s"],
      icon: "download",
      label: "Download",
      run: () => showDialog("downloads"),
    },
    "save-rle": { title: "Download as RLE", run: () => download("rle") },
    "save-mc": { title: "Download as macrocell", run: () => download("mc") },
    "save-png": { title: "Download as PNG", run: () => download("png") },
    help: { title: "Keys", keys: ["?", "h"], icon: "help", run: () => showDialog("help") },
  },
};

export const COMMANDS = new Map(Object.values(GROUPS).flatMap(Object.entries));
