// Uploads, downloads and the clipboard.

import { app, changed, connection, intend, showError, showWarnings } from "./app.js";
import { offline, Refusal, toJson } from "./connection.js";
import { byId, complain, hideToast, make, tell } from "./dom.js";
import { bytes } from "./numbers.js";
import { target } from "./tools.js";

const RULE_FILE = /\.(rule|table|tree)$/i;

/** @type {File | undefined} A file that was refused. It is tried again when a rule file comes. */
let refused;
/** Whether the last copy did not reach the system's clipboard, so that only the server has it. */
let isCopyOnlyOnServer = false;

/**
 * @param {string} address
 * @param {RequestInit} [options]
 */
export async function fetchOrRefuse(address, options) {
  const response = await fetch(address, options).catch(() => Promise.reject(offline()));
  if (!response.ok) throw new Refusal(await response.json());
  return response;
}

/** @type {(intent: object, body: Blob) => Promise<Answer["value"]>} */
async function upload(intent, body) {
  const most = connection.hello?.most_bytes ?? Number.POSITIVE_INFINITY;
  if (body.size > most) {
    throw new Error(
      `it has ${bytes(body.size)}, and an upload may have ${bytes(most)}; open it with \`lifejump view FILE\``,
    );
  }
  const header = btoa(String.fromCharCode(...new TextEncoder().encode(toJson(intent))));
  const response = await fetchOrRefuse("upload", { method: "POST", headers: { "X-Intent": header }, body });
  return showWarnings((await response.json()).value);
}

/** @type {(file: File, isForced?: boolean) => Promise<boolean>} */
async function openFile(file, isForced = false) {
  try {
    hideToast();
    await upload({ do: "open", name: file.name, is_forced: isForced }, file);
    return true;
  } catch (caught) {
    const { message, canForce } = /** @type {Refusal} */ (caught);
    if (!RULE_FILE.test(file.name)) refused = file;
    complain(
      `Cannot open ${file.name}: ${message}`,
      canForce ? ["Open anyway", () => openFile(file, true)] : undefined,
    );
    return false;
  }
}

/**
 * Opens one pattern, after any rule files that come with it.
 * @param {File[]} files
 */
async function openFiles(files) {
  const rules = files.filter((file) => RULE_FILE.test(file.name));
  const [pattern = refused, ...others] = files.filter((file) => !rules.includes(file));
  if (others.length > 0) return complain("open one pattern at a time, with any rule files that it needs");
  for (const rule of rules) {
    if (!(await openFile(rule))) return;
  }
  refused = undefined;
  if (pattern) await openFile(pattern);
  else tell(`${rules.map((it) => it.name.replace(RULE_FILE, "")).join(" and ")} can now be chosen as the rule`);
}

/** @param {"rle" | "mc" | "png"} kind */
export async function download(kind) {
  const file = await (await fetchOrRefuse(`download/${kind}?${app.theme}`)).blob();
  const name = (app.about.name ?? "pattern").replace(/[^\p{L}\p{N}_-]+/gu, "-").slice(0, 80);
  const link = make("a", { href: URL.createObjectURL(file), download: `${name}.${kind}` });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/**
 * Copies or cuts the selection. The clipboard is promised the text at once, as some browsers allow
 * that only in the moment of a click or a key.
 * @param {"copy" | "cut"} how
 */
export async function copy(how) {
  const answer = intend(how);
  const text = answer.then(({ text }) => (text ? new Blob([text], { type: "text/plain" }) : Promise.reject()));
  text.catch(() => {});
  const written = navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  isCopyOnlyOnServer = await written.then(() => false).catch(() => true);
  await answer;
  tell(isCopyOnlyOnServer ? "copied, for pasting in this viewer only" : "copied");
}

/**
 * @param {string} what
 * @param {string} text
 */
export async function copyText(what, text) {
  await navigator.clipboard.writeText(text);
  tell(`copied the exact ${what}`);
}

/**
 * Pastes `text`, or else what the system's clipboard has, or else the server's.
 * @param {"live" | "copy" | "xor"} mode
 * @param {string} [text]
 */
export async function paste(mode, text) {
  const intent = { do: "paste", middle: target(), mode };
  const own = isCopyOnlyOnServer ? "" : (text ?? (await navigator.clipboard.readText().catch(() => "")));
  const pasted = own.trim() ? upload(intent, new Blob([own])) : intend("paste", intent);
  await pasted.catch((/** @type {Error} */ error) => Promise.reject(new Error(`cannot paste: ${error.message}`)));
  app.tool = "select";
  changed();
}

export function startFiles() {
  const [input, veil] = [byId("file", HTMLInputElement), byId("drop")];
  input.addEventListener("change", () => {
    openFiles([...(input.files ?? [])]);
    input.value = "";
  });
  addEventListener("dragover", (event) => {
    event.preventDefault();
    veil.hidden = false;
  });
  addEventListener("dragleave", () => Object.assign(veil, { hidden: true }));
  /** @param {DataTransfer | null} data */
  const take = (data) => {
    hideToast();
    if (data?.files.length) openFiles([...data.files]);
    else paste("live", data?.getData("text") ?? "").catch(showError);
  };
  addEventListener("drop", (event) => {
    event.preventDefault();
    veil.hidden = true;
    take(event.dataTransfer);
  });
  addEventListener("paste", (event) => document.querySelector("dialog[open]") || take(event.clipboardData));
  // The user may copy something else in another window.
  addEventListener("blur", () => {
    isCopyOnlyOnServer = false;
  });
}
