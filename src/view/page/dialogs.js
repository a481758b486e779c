// The questions that the page asks, and the gallery of built-in patterns.

import { app, camera, connection, intend, moved, showError } from "./app.js";
import { byId, make, sentence, setText } from "./dom.js";
import { fetchOrRefuse } from "./files.js";
import { toCell } from "./numbers.js";

const FEATURED = ["glider", "gosper-gun", "acorn", "pulsar", "copperhead", "infinite-growth"];
const RULES = ["B3/S23", "B36/S23", "B3678/S34678", "B2/S", "LifeHistory", "WireWorld", "/2/3", "345/2/4"];
const GRIDS = ["T100,100", "P100,100", "K100*,100", "C100,100", "S100"];

/** @param {string} id */
export const showDialog = (id) => byId(id, HTMLDialogElement).showModal();

/**
 * Shows a form. It stays open, with the reason, for as long as `answer` fails.
 * @param {{title: string, hint: string, button: string}} words
 * @param {{label: string, value?: string, choices?: string[]}[]} fields
 * @param {(...texts: string[]) => Promise<unknown>} answer
 */
function ask({ title, hint, button }, fields, answer) {
  const rows = fields.map(({ label, value = "", choices = [] }, index) => {
    const input = make("input", { value, autocapitalize: "off", spellcheck: false });
    const list = make("datalist", { id: `choices-${index}` }, ...choices.map((it) => new Option(it)));
    if (choices.length > 0) input.setAttribute("list", list.id);
    return { input, row: make("label", {}, label, input, list) };
  });
  byId("question-fields").replaceChildren(...rows.map(({ row }) => row));
  setText("question-title", title);
  setText("question-hint", hint);
  setText("question-error", "");
  setText("question-submit", button);
  byId("question-form").onsubmit = (event) => {
    event.preventDefault();
    answer(...rows.map(({ input }) => input.value.trim()))
      .then(() => byId("question", HTMLDialogElement).close())
      .catch((/** @type {Error} */ error) => setText("question-error", sentence(error.message)));
  };
  showDialog("question");
  rows[0]?.input.select();
}

export function askGeneration() {
  const hint = "Any whole number or expression, such as 5000, 2^64 or 10^100. Start with + or - to count from here.";
  ask({ title: "Go to a generation", hint, button: "Go" }, [{ label: "Generation" }], async (to) => {
    await intend("go", { to });
  });
}

export function askStep() {
  const words = { title: "Set the step", hint: "For example 30, 2^20 or 10^9.", button: "Set" };
  const field = { label: "Generations from one frame to the next", value: app.status?.step };
  ask(words, [field], (step) => intend("set-step", { step }));
}

export function askCell() {
  const words = {
    title: "Go to a cell",
    hint: "Expressions such as -10^50+3 work too. Y grows downwards.",
    button: "Go",
  };
  const fields = Object.entries(camera.middle).map(([axis, at]) => ({ label: axis.toUpperCase(), value: String(at) }));
  ask(words, fields, async (...texts) => {
    const [x, y] = await connection.request({ ask: "evaluate", texts });
    camera.centreOn(toCell({ x, y }));
    moved();
  });
}

export function askRule() {
  const hint =
    "A rule string, or the name of a rule file that you have opened. Leave the grid empty for the endless plane. " +
    "T100,80 is a torus, and P100,80 has dead edges.";
  const [rule, grid] = app.about.rule.split(":");
  const fields = [
    { label: "Rule", value: rule, choices: RULES },
    { label: "Grid", value: grid, choices: GRIDS },
  ];
  ask({ title: "Change the rule and the grid", hint, button: "Change" }, fields, (rule = "", grid = "") =>
    intend("rule", { rule: grid && !rule.includes(":") ? `${rule}:${grid}` : rule }),
  );
}

let percent = "50";

export function askFill() {
  const words = {
    title: "Fill the selection at random",
    hint: "This replaces the cells that are there.",
    button: "Fill",
  };
  ask(words, [{ label: "Live cells, in per cent", value: percent }], async (text = "") => {
    const density = Number(text.replace("%", "") || Number.NaN) / 100;
    if (!(density >= 0 && density <= 1)) throw new Error("give a number from 0 to 100");
    percent = text;
    await intend("fill", { density, state: app.state || 1 });
  });
}

/** @type {Promise<{name: string, description: string}[]> | undefined} */
let catalog;

/**
 * Fills a gallery with all the built-in patterns, or with a few.
 * @param {"gallery" | "featured"} id
 */
export async function fillGallery(id) {
  const gallery = byId(id);
  if (gallery.dataset.theme === app.theme) return;
  gallery.dataset.theme = app.theme;
  catalog ??= fetchOrRefuse("catalog").then(async (response) => (await response.json()).value);
  const entries = await catalog.catch((error) => {
    catalog = undefined;
    delete gallery.dataset.theme;
    throw error;
  });
  const card = (/** @type {(typeof entries)[number]} */ { name, description }) => {
    const onclick = () => {
      gallery.closest("dialog")?.close();
      byId("stage").focus();
      intend("builtin", { name }).catch(showError);
    };
    const picture = make("img", { src: `thumbnail/${name}?${app.theme}`, alt: "" });
    return make(
      "button",
      { onclick },
      picture,
      make("strong", {}, name),
      make("small", {}, name === "empty" ? "A plane to draw on" : description),
    );
  };
  gallery.replaceChildren(...entries.filter(({ name }) => id === "gallery" || FEATURED.includes(name)).map(card));
}
