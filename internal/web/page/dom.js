/**
 * Makes an element. Children that are strings stay text, whatever they hold.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} [properties]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * Returns an element of index.html.
 * @param {string} selector
 * @returns {HTMLElement}
 */
export function part(selector) {
  const found = document.querySelector(selector);
  if (!(found instanceof HTMLElement)) throw new Error(`the page has no ${selector}`);
  return found;
}

/**
 * Makes an element of a drawing.
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...(Node | string)} children
 * @returns {SVGElementTagNameMap[Tag]}
 */
export function vector(tag, attributes = {}, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * Places or sizes an element within its parent.
 * @template {HTMLElement} Placed
 * @param {Placed} placed
 * @param {Partial<Record<"left" | "top" | "width" | "height", number>>} shares Of the parent's sides.
 * @returns {Placed}
 */
export function place(placed, shares) {
  for (const [side, share] of Object.entries(shares)) placed.style.setProperty(side, `${100 * share}%`);
  return placed;
}

/** @type {WeakMap<Element, string>} */
const drawn = new WeakMap();

/**
 * Fills an element anew if its data has changed. The keyboard's focus stays on the control with the same id, or else nearby.
 * @param {HTMLElement} root
 * @param {unknown} data
 * @param {() => (Node | string | false)[]} build
 */
export function redraw(root, data, build) {
  const text = JSON.stringify(data);
  if (drawn.get(root) === text) return;
  drawn.set(root, text);
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  root.replaceChildren(...build().filter((child) => child !== false));
  if (!focused) return;
  root.tabIndex = -1;
  (document.getElementById(focused.id) ?? root).focus({ preventScroll: true });
}
