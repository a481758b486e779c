// The numbers: the pattern's card and chart, the cell under the pointer, a long wait, and an analysis.

import { app, camera, changed, connection } from "./app.js";
import { toJson } from "./connection.js";
import { byId, make, sentence, setText } from "./dom.js";
import { bits, bytes, coordinate, power, short } from "./numbers.js";
import { shownState } from "./stage.js";

/** Work that ends sooner than this is not worth mentioning. */
const NOTICEABLE_SECONDS = 0.3;
/** A jump of more bits than this doubles as it goes, so its progress is counted in bits. */
const LINEAR_BITS = 40;
const MOST_KINDS = 12;

/** The last cell that the server was asked about, with the generation, and its state once that is known. */
const probe = { key: "", state: /** @type {number | undefined} */ (undefined), isAsking: false };

/** @param {Status} status */
export function showNumbers({ numbers, memory, chart }) {
  const { name, rule, comments } = app.about;
  const title = `${name ?? "Untitled"} · lifejump`;
  if (document.title !== title) document.title = title;
  setText("name", name ?? "Untitled");
  setText("rule", rule);
  setText("generation", short(numbers.generation));
  setText("population", short(numbers.population));
  setText("population-label", numbers.is_negative ? "Dead cells (negative)" : "Population");
  showChart(chart);

  byId("card").classList.toggle("open", app.showsDetails);
  byId("details").hidden = !app.showsDetails;
  if (!app.showsDetails) return;
  const { bounds } = numbers;
  const corner = bounds && `at ${coordinate(BigInt(bounds.x))}, ${coordinate(BigInt(bounds.y))}`;
  setText("bounds", bounds ? `${short(bounds.width)} × ${short(bounds.height)}\n${corner}` : "No cells");
  setText("memory", `${bytes(memory[0])} of ${bytes(memory[1])}`);
  setText("comments", comments);
}

function showChart(/** @type {Status["chart"]} */ { x, y }) {
  byId("chart").hidden = x.places.length < 2;
  const line = x.places.map((across, at) => `${across},${1000 - (y.places[at] ?? 0)}`).join(" ");
  byId("chart-line").setAttribute("d", `M${line}`);
  byId("chart-area").setAttribute("d", `M0,1030 ${line} 1000,1030z`);
  const range = (/** @type {Axis} */ { least, most, is_log }) => `${least} to ${most}${is_log ? ", log scale" : ""}`;
  setText("chart-x", `Generations ${range(x)}`);
  setText("chart-y", `Cells ${range(y)}`);
}

/** @param {Status} status */
export function showPointer({ numbers }) {
  setText("scale", `Scale ${camera.pixelsPerCell}:${power(camera.cellsPerPixel)}`);
  const cell = app.cursor ?? (app.pointer && camera.cellAt(...app.pointer));
  if (!cell) return setText("pointer", "");
  const state = shownState(cell) ?? askState(cell, numbers.generation);
  const isAlive = (state === 1) !== numbers.is_negative;
  const word = state === undefined ? "…" : app.about.states > 2 ? `state ${state}` : isAlive ? "alive" : "dead";
  setText("pointer", `${coordinate(cell.x)}, ${coordinate(cell.y)} · ${word}`);
}

/**
 * From far off a dot is many cells, so the server is asked, about one cell at a time.
 * @type {(at: Cell, generation: string) => number | undefined}
 */
function askState(at, generation) {
  const key = toJson([at, generation]);
  if (key !== probe.key && !probe.isAsking && connection.hello) {
    probe.isAsking = true;
    connection
      .request({ ask: "cell", at })
      .catch(() => undefined)
      .then((state) => Object.assign(probe, { key, state, isAsking: false }))
      .then(changed);
  }
  return key === probe.key ? probe.state : undefined;
}

/** @param {Status} status */
export function showBusy({ busy, numbers, memory }) {
  byId("busy").hidden = !busy || busy.seconds < NOTICEABLE_SECONDS || !connection.hello;
  if (!busy) return;
  const details = [`${Math.floor(busy.seconds)} s`, `${bytes(memory[0])} of ${bytes(memory[1])}`];
  const progress = byId("progress", HTMLProgressElement);
  setText("busy-title", busy.jump ? `Going to generation ${short(busy.jump[1])}` : `${busy.activity}…`);
  setText("busy-detail", (busy.jump ? [`At ${short(numbers.generation)}`, ...details] : details).join(" · "));
  const [from = 0n, goal = 0n] = busy.jump?.map(BigInt) ?? [];
  const [done, all] = [BigInt(numbers.generation) - from, goal - from];
  if (all <= 0n || done <= 0n) progress.removeAttribute("value");
  else progress.value = bits(all) > LINEAR_BITS ? (1000 * bits(done)) / bits(all) : Number((1000n * done) / all);
}

/** @param {{is_whole: boolean, apgcode: string | null, analysis: Analysis}} answer */
export function showReport({ is_whole, apgcode, analysis }) {
  const { fate, proven, lifespan, period, growth, census, searched, min_rule, max_rule } = analysis;
  /** @param {CensusEntry[]} [entries] */
  const list = (entries = []) => {
    const rows = entries.slice(0, MOST_KINDS).map(({ count, name, apgcode }) => `${count} × ${name ?? apgcode}`);
    return [...rows, ...(entries.length > MOST_KINDS ? [`and ${entries.length - MOST_KINDS} more kinds`] : [])].join(
      "\n",
    );
  };
  const [only] = census?.length === 1 && census[0]?.apgcode === apgcode ? census : [];
  const facts = {
    Fate: sentence(fate.replace("-", " ")) + (proven || fate === "unknown" ? "" : ", not proven"),
    apgcode,
    Period: period && period !== "1" && short(period),
    Speed: analysis.speed,
    [fate === "dies" ? "Gone at" : "Settled at"]: !apgcode && lifespan && `generation ${short(lifespan)}`,
    Growth: growth && `${short(growth.cells)} cells in ${short(growth.per)} generations`,
    Emits: list(analysis.emits),
    Objects: !only && list(census?.filter((it) => !it.apgcode.startsWith("yl"))),
    Heat: analysis.heat?.toFixed(1),
    Volatility: analysis.volatility?.toFixed(2),
    Mod: analysis.mod !== period && analysis.mod,
    Symmetry: analysis.symmetry,
    Rules: min_rule && `${min_rule} to\n${max_rule}`,
    Searched: searched && `to generation ${short(searched.generation)}`,
  };
  const rows = Object.entries(facts).flatMap(([key, text]) =>
    text ? [make("dt", {}, key), make("dd", {}, text)] : [],
  );
  setText(
    "report-title",
    only?.name ? sentence(only.name) : is_whole ? "The whole pattern" : "The selection, by itself",
  );
  byId("report-facts").replaceChildren(...rows);
  byId("report").hidden = false;
}
