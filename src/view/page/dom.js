// Making and finding elements. Text is always set as text, and never as HTML.

/**
 * @template {Element} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [_kind]
 * @returns {T}
 */
export function byId(id, _kind) {
  return /** @type {T} */ (/** @type {Element | null} */ (document.getElementById(id)));
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Partial<HTMLElementTagNameMap[K]>} properties
 * @param {(Node | string)[]} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {string} name */
export function icon(name) {
  const space = "http://www.w3.org/2000/svg";
  const [svg, use] = [document.createElementNS(space, "svg"), document.createElementNS(space, "use")];
  svg.setAttribute("class", "icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `icons.svg#${name}`);
  svg.append(use);
  return svg;
}

/**
 * Leaves equal text alone, so that it can be selected while the pattern plays.
 * @param {string} id
 * @param {string} text
 */
export function setText(id, text) {
  const element = byId(id);
  if (element.textContent !== text) element.textContent = text;
}

/** @param {string} text */
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

let toastTimer = 0;

/**
 * A note that goes by itself.
 * @param {string} text
 */
export function tell(text) {
  showToast("", make("span", {}, sentence(text)));
  toastTimer = setTimeout(hideToast, 2000 + 50 * text.length);
}

/**
 * An error, which stays until it is closed or something else is done.
 * @param {string} text
 * @param {[string, () => void]} [action] The label of a button, and what it does.
 */
export function complain(text, action) {
  const close = make("button", { ariaLabel: "Close", onclick: hideToast }, icon("close"));
  const buttons = action ? [make("button", { className: "plain", onclick: action[1] }, action[0])] : [];
  showToast("error", make("span", {}, sentence(text)), ...buttons, close);
}

/**
 * @param {string} kind
 * @param {Node[]} children
 */
function showToast(kind, ...children) {
  clearTimeout(toastTimer);
  Object.assign(byId("toast"), { className: `panel ${kind}`, hidden: false }).replaceChildren(...children);
}

export function hideToast() {
  byId("toast").hidden = true;
}

/**
 * Reads a setting, or stores it if a `value` is given. A browser may refuse storage to a notebook's frame.
 * @param {"localStorage" | "sessionStorage"} where
 * @param {string} key
 * @param {string} [value]
 */
export function setting(where, key, value) {
  try {
    if (value !== undefined) window[where].setItem(key, value);
    return window[where].getItem(key);
  } catch {
    return null;
  }
}
