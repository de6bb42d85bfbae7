/** Keeps the second half of a double click from pressing whatever the first has put under the pointer. */

/** Clicks this close in time and place are one gesture. */
const DOUBLE_MS = 600;
const DOUBLE_PX = 24;

export function ignoreStrayClicks() {
  /** @type {{at: number, x: number, y: number, control: Element, label: string | null} | undefined} */
  let last;
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (event.detail === 0 || !(event.target instanceof Element)) return; // the keyboard's, or a script's
    const { timeStamp: at, clientX: x, clientY: y } = event;
    const control = event.target.closest("a, button");
    if (last && at - last.at < DOUBLE_MS && Math.hypot(x - last.x, y - last.y) < DOUBLE_PX && (control !== last.control || control.textContent !== last.label)) {
      event.preventDefault();
      event.stopPropagation();
    } else {
      last = control ? { at, x, y, control, label: control.textContent } : undefined;
    }
  };
  addEventListener("click", onClick, { capture: true });
  // A key that is held would press again and again.
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.target instanceof HTMLButtonElement && event.preventDefault(), { capture: true });
}
