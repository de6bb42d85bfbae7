/** Buttons, fields and messages that the views share. */

import { UNANSWERED } from "./api.js";
import { element, part } from "./dom.js";
import { sentence } from "./words.js";

const NEWS_MS = 6000;
let newsTimer = 0;
let unanswered = false;

/**
 * Tells the user how something went. Bad news stays until it is dismissed.
 * @param {string} text
 * @param {boolean} [bad]
 */
export function say(text, bad = false) {
  const clear = () => part("#news").replaceChildren();
  const dismiss = element("button", { ariaLabel: "Dismiss", onclick: clear }, "✕");
  part("#news").replaceChildren(element("p", { className: bad ? "bad" : "" }, sentence(text), dismiss));
  unanswered = false;
  clearTimeout(newsTimer);
  if (!bad) newsTimer = setTimeout(clear, NEWS_MS);
}

/** @param {unknown} error */
export function complain(error) {
  say(error instanceof Error ? error.message : String(error), true);
  unanswered = error instanceof Error && error.cause === UNANSWERED;
}

/** Replaces a complaint that watchd did not answer, now that it does. */
export function answersAgain() {
  if (unanswered) say("watchd answers again. Check whether your last step worked");
}

/**
 * Makes a button that is busy while its work lasts, and says why that failed. Unlike a disabled one, it keeps the focus.
 * @param {string} label
 * @param {() => unknown} work
 * @param {Partial<HTMLButtonElement>} [properties]
 * @returns {HTMLButtonElement}
 */
export function button(label, work, properties = {}) {
  const made = element("button", { type: "button", ...properties }, label);
  made.onclick = async () => {
    if (made.ariaBusy) return;
    made.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      complain(error);
    }
    made.ariaBusy = null;
  };
  return made;
}

/**
 * Makes a button that must be pressed twice. The browser's own question would hold up the fall banner.
 * @param {string} label
 * @param {string} question
 * @param {() => unknown} work
 * @returns {HTMLButtonElement}
 */
export function cautiousButton(label, question, work) {
  /** @param {boolean} asking */
  const ask = (asking) => {
    made.textContent = asking ? question : label;
    made.classList.toggle("danger", asking);
  };
  const made = button(label, () => {
    const sure = made.textContent === question;
    ask(!sure);
    return sure && work();
  });
  made.onblur = () => ask(false);
  return made;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @returns {HTMLLabelElement}
 */
export const field = (label, control) => element("label", { className: "field" }, element("span", {}, label), control);

/**
 * @param {string[][]} choices Each a value and, if that is not its own label, a label.
 * @param {string} chosen
 * @param {Partial<HTMLSelectElement>} [properties]
 * @returns {HTMLSelectElement}
 */
export const select = (choices, chosen, properties = {}) =>
  element("select", properties, ...choices.map(([value, label = value]) => new Option(label, value, false, value === chosen)));

/**
 * Makes the choice of camera for a view that shows one.
 * @param {string} view
 * @param {string[]} names
 * @param {string} chosen
 * @returns {HTMLElement}
 */
export function cameraTabs(view, names, chosen) {
  const tabs = names.map((name) =>
    element("a", { href: `#${view}/${encodeURIComponent(name)}`, ariaCurrent: name === chosen ? "true" : null }, name),
  );
  return element("nav", { className: "tabs", ariaLabel: "Cameras" }, ...tabs);
}

/**
 * @param {string} title
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export const panel = (title, ...children) => element("section", { className: "card panel" }, element("h2", {}, title), ...children);

/**
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export const row = (...children) => element("div", { className: "row" }, ...children);

/**
 * @param {...(Node | string)} children
 * @returns {HTMLElement}
 */
export const hint = (...children) => element("p", { className: "quiet" }, ...children);

/**
 * @param {string} text
 * @param {"" | "good" | "warn" | "bad"} [tone]
 * @returns {HTMLElement}
 */
export const badge = (text, tone = "") => element("span", { className: `badge ${tone}` }, text);

/**
 * @param {[string, string | undefined][]} pairs Those without a value are left out.
 * @returns {HTMLElement}
 */
export const facts = (pairs) =>
  element(
    "dl",
    { className: "facts" },
    ...pairs.flatMap(([name, value]) => (value ? [element("div", {}, element("dt", {}, name), element("dd", {}, value))] : [])),
  );

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 * @returns {HTMLElement} A table that scrolls sideways by itself where it is too wide.
 */
export function table(headings, rows) {
  const head = element("thead", {}, element("tr", {}, ...headings.map((heading) => element("th", { scope: "col" }, heading))));
  const body = element("tbody", {}, ...rows.map((cells) => element("tr", {}, ...cells.map((cell) => element("td", {}, cell)))));
  return element("div", { className: "table", tabIndex: 0 }, element("table", {}, head, body));
}
