// Binds the commands to buttons and keys, and keeps the bars up to date.

import { app, changed, selection, showError } from "./app.js";
import { COMMANDS, GROUPS } from "./commands.js";
import { fillGallery } from "./dialogs.js";
import { byId, hideToast, icon, make, setText } from "./dom.js";
import { power, short } from "./numbers.js";
import { canvas, colourOf, css, isLight } from "./stage.js";

/** @typedef {import("./commands.js").Command} Command */

const MOD = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl";
/** On a button, these keys are the browser's. */
const FOCUS_KEYS = ["Tab", "Enter", " ", "Shift+ "];

/** @type {Map<HTMLButtonElement, Command>} */
const buttons = new Map();
const byKey = new Map(
  [...COMMANDS.values()].flatMap((/** @type {Command} */ it) => (it.keys ?? []).map((key) => [key, it])),
);

/** @param {string} key */
const keyName = (key) =>
  key
    .replace("Mod", MOD)
    .replace(" ", "Space")
    .replace("Escape", "Esc")
    .replace(/^[A-Z]$/, "Shift+$&")
    .replace(/\b[a-z]$/, (letter) => letter.toUpperCase());

/** @type {(command: Command, key?: string) => Promise<void>} */
async function run(command, key = "") {
  hideToast();
  try {
    const outcome = command.run(key);
    changed();
    await outcome;
  } catch (error) {
    showError(/** @type {Error} */ (error));
  }
}

/** @param {KeyboardEvent} event */
function press(event) {
  const hasMod = event.ctrlKey || event.metaKey;
  // Without Ctrl, Shift is in the character itself.
  const namesShift = event.shiftKey && (hasMod || event.key.length > 1 || event.key === " ");
  const base = hasMod && event.key.length === 1 ? event.key.toLowerCase() : event.key;
  // Many keyboards need Alt or AltGr to type a bracket.
  const isTyped = event.altKey && event.key.length === 1 && !/[a-z0-9]/i.test(event.key);
  const key = isTyped
    ? event.key
    : `${hasMod ? "Mod+" : ""}${event.altKey ? "Alt+" : ""}${namesShift ? "Shift+" : ""}${base}`;
  const command = byKey.get(key);
  const isBrowsers =
    (FOCUS_KEYS.includes(key) && event.target !== canvas && (key === "Tab" || event.target !== document.body)) ||
    (key === "Mod+c" && getSelection()?.isCollapsed === false);
  if (!command || isBrowsers || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  if (key === "Escape") {
    byId("report").hidden = true;
    canvas.focus();
  }
  run(command, key);
}

/** @param {Status} status */
export function showBars(status) {
  for (const [button, { isOn, isPossible }] of buttons) {
    const pressed = isOn && !button.matches(".plain") ? String(isOn(status)) : null;
    if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
    if (isPossible) button.toggleAttribute("disabled", !isPossible(status));
  }
  const [use, face] = [
    byId("play").querySelector("use"),
    `icons.svg#${status.is_playing || (status.busy?.jump && !byId("busy").hidden) ? "pause" : "play"}`,
  ];
  if (use?.getAttribute("href") !== face) use?.setAttribute("href", face);
  const step = `Step ${power(BigInt(status.step))}`;
  const rate = `${Number((1 / status.delay).toPrecision(2))}/s`;
  setText("speed", status.delay === 0 ? step : status.step === "1" ? rate : `${step}, ${rate}`);
  byId("download").classList.toggle("unsaved", status.is_unsaved);

  const rect = selection();
  byId("selection").hidden = !rect;
  const found = status.found ? ` · ${short(status.found)} found` : "";
  if (rect) setText("selection-size", `${short(rect.width, 7)} × ${short(rect.height, 7)}${found}`);
  showStates();

  const isBlank = status.numbers.population === "0" && status.is_at_start && !app.about.name && !app.about.width;
  byId("welcome").hidden = !isBlank || app.tool !== "pan" || rect !== undefined || status.is_unsaved;
  if (!byId("welcome").hidden) fillGallery("featured").catch(showError);
}

/** @type {About | undefined} What the picker was made for. */
let pickerAbout;

function showStates() {
  const picker = byId("states");
  picker.hidden = app.tool !== "draw" || app.about.states <= 2;
  if (picker.hidden) return;
  if (pickerAbout !== app.about) {
    pickerAbout = app.about;
    const swatch = (/** @type {unknown} */ _, /** @type {number} */ state) => {
      const onclick = () => Object.assign(app, { state }) && changed();
      const button = make("button", { ariaLabel: `State ${state}`, onclick }, String(state));
      Object.assign(button.style, {
        background: css(colourOf(state)),
        color: isLight(colourOf(state)) ? "#000" : "#fff",
      });
      return button;
    };
    picker.replaceChildren(...Array.from({ length: app.about.states }, swatch));
  }
  for (const [state, button] of [...picker.children].entries()) button.ariaPressed = String(state === app.state);
}

function fillHelp() {
  const row = (/** @type {Command} */ { title, keys = [], shownKeys = keys }) =>
    make("p", {}, make("span", {}, title), ...shownKeys.map((key) => make("kbd", {}, keyName(key))));
  const sections = Object.entries(GROUPS).map(([heading, commands]) => {
    const rows = Object.values(commands).filter((it) => it.keys);
    return make("section", {}, make("h3", {}, heading), ...rows.map(row));
  });
  const others = {
    "Reach the buttons": "Shift+Tab",
    "Return to the pattern": "Esc",
    "Select with any tool": "Shift+Drag",
    "Pan with any tool": "Right-drag",
  };
  const rows = Object.entries(others).map(([title, key]) => row({ title, keys: [key], run: () => {} }));
  byId("keys").append(...sections, make("section", {}, make("h3", {}, "Getting about"), ...rows));
}

export function startBars() {
  for (const button of document.querySelectorAll("button")) {
    /** @type {Command | undefined} */
    const command = COMMANDS.get(button.dataset.command ?? "");
    const closes = button.dataset.closes !== undefined;
    const face = command ? command.icon : closes && "close";
    if (face && !button.textContent) {
      button.ariaLabel = command?.title ?? "Close";
      button.append(icon(face), ...(command?.label ? [make("span", {}, command.label)] : []));
    }
    if (closes) button.addEventListener("click", () => button.closest("dialog")?.close());
    if (!command) continue;
    buttons.set(button, command);
    button.title = command.title + (command.keys?.[0] ? ` (${keyName(command.keys[0])})` : "");
    button.addEventListener("click", () => run(command));
  }
  // After a click the keys should go on working on the pattern, and not press the button again.
  addEventListener(
    "click",
    ({ detail, target }) => detail > 0 && target instanceof Element && target.closest("button") && canvas.focus(),
    { capture: true },
  );
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.addEventListener("pointerdown", ({ clientX: x, clientY: y, target }) => {
      const { left, right, top, bottom } = dialog.getBoundingClientRect();
      if (target === dialog && (x < left || x > right || y < top || y > bottom)) dialog.close();
    });
  }
  addEventListener("keydown", press);
  fillHelp();
}
