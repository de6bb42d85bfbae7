/** One event: its clip with boxes, its facts, and what the user can say about it. */

import { change, read } from "./api.js";
import { badge, button, facts, hint, panel, row, say } from "./controls.js";
import { element, place, redraw } from "./dom.js";
import { onEvent } from "./house.js";
import { Overlay, TICKS_PER_SECOND } from "./overlay.js";
import { isAdmin, isCarer } from "./session.js";
import { exactMoment } from "./words.js";

/** @typedef {import("./types.js").Event} Event */

/** @type {Record<string, string>} */
const ENDINGS = { up: "they got up", seen: "someone was seen", back: "they were back in bed", moved: "someone moved", arrived: "someone came", recovered: "the camera works again", configuration: "its rule or camera was removed" };

/**
 * @param {Event} event
 * @returns {HTMLElement[]}
 */
export const badges = (event) =>
  [
    badge(event.action, event.urgent ? "bad" : ""),
    event.open && badge("Still open", "warn"),
    event.verdict === "right" && badge("Marked right", "good"),
    event.verdict === "wrong" && badge("Marked wrong", "warn"),
  ].filter((made) => made !== false);

/**
 * @param {Event} event
 * @returns {HTMLElement} Its snapshot, with a box about the person.
 */
export function thumbnail({ id, snapshot, box, width, height }) {
  if (!snapshot) return element("div", { className: "thumbnail" }, "No picture");
  const picture = element("div", {}, element("img", { loading: "lazy", src: `api/events/${id}/snapshot`, alt: "" }));
  if (width && height) {
    const shape = width / height / (16 / 9);
    place(picture, { width: Math.min(shape, 1), height: Math.min(1 / shape, 1) });
    const [left, top, w, h] = (box ?? []).map((n, i) => n / (i % 2 ? height : width));
    if (w > 0) picture.append(place(element("span"), { left, top, width: w, height: h }));
  }
  return element("div", { className: "thumbnail" }, picture);
}

/** @type {import("./app.js").Show} */
export async function showEvent(root, { subject, query }, signal) {
  const back = element("a", { className: "back", href: `#events?${query}`, title: "Esc" }, "← All events");
  addEventListener("keydown", ({ key }) => key === "Escape" && back.click(), { signal });
  root.append(back);
  const path = `api/events/${encodeURIComponent(subject)}`;
  const [stage, side] = [element("div", { className: "card tile" }), element("div", { className: "view" })];
  const overlay = new Overlay();
  signal.addEventListener("abort", () => overlay.close());

  /** @param {Event} event */
  const show = (event) => {
    redraw(stage, [event.clip, event.recording], () => (event.clip ? player(event, overlay) : still(event)));
    redraw(side, event, () => [about(event, show), isAdmin && event.camera !== "" && verdict(event, async () => show(await read(path)))]);
  };
  onEvent(signal, (event) => {
    if (!event) read(path).then(show, () => {});
    else if (String(event.id) === subject) show(event);
  });
  show(await read(path));
  root.append(element("div", { className: "split" }, stage, side));
}

/** @param {Event} event */
const still = (event) => [
  thumbnail(event),
  element("footer", {}, hint(event.recording ? "The clip is still being recorded…" : "This event has no clip.")),
];

/**
 * @param {Event} event
 * @param {Overlay} overlay
 * @returns {HTMLElement[]}
 */
function player(event, overlay) {
  const path = `api/events/${event.id}`;
  const video = element("video", { src: `${path}/clip`, controls: true, autoplay: true, muted: true, playsInline: true });
  const screen = element("div", { className: "screen" }, video, overlay.canvas);
  video.onresize = () => screen.style.setProperty("--shape", `${video.videoWidth} / ${video.videoHeight}`);
  video.onerror = () => say("The clip cannot be played here. Try downloading it", true);
  /** @type {VideoFrameRequestCallback} */
  const onFrame = (_, frame) => {
    // Boxes are timed to the millisecond, which may round up.
    overlay.show(Math.round((frame.mediaTime + 0.001) * TICKS_PER_SECOND));
    video.requestVideoFrameCallback(onFrame);
  };
  video.requestVideoFrameCallback(onFrame);

  const jump = element("button", { className: "small", hidden: true }, "Go to the event");
  /** @type {Promise<{event_t: number, frames: (import("./overlay.js").Labels & {t: number})[]}>} */
  const boxes = read(`${path}/boxes`);
  boxes.then(
    ({ event_t, frames }) => {
      overlay.load(frames.map((frame) => ({ ...frame, ticks: Math.round(frame.t * TICKS_PER_SECOND) })));
      jump.onclick = () => (video.currentTime = event_t);
      jump.hidden = false;
    },
    () => {}, // the clip plays without them
  );
  const toggle = element("input", { type: "checkbox", checked: true, onchange: () => (overlay.canvas.hidden = !toggle.checked) });
  const download = element("a", { className: "button small", href: `${path}/clip`, download: "" }, "Download");
  return [screen, element("footer", {}, element("label", { className: "check" }, toggle, "Boxes"), jump, download)];
}

/**
 * @param {Event} event
 * @param {(event: Event) => void} show
 */
function about(event, show) {
  /** @type {(label: string, id: string) => HTMLElement} */
  const act = (label, id) => button(label, async () => show(await change("POST", `api/events/${event.id}/${id}`)), { id });
  const ending = ENDINGS[event.ended_by ?? ""] ?? `closed by ${event.ended_by}`;
  const made = panel(
    event.message,
    row(...badges(event)),
    facts([
      ["Time", exactMoment(event.time)],
      ["Camera", event.camera],
      ["Rule", event.rule],
      ["Zone", event.zone],
      ["Acknowledged", event.acknowledged && `${exactMoment(event.acknowledged)}, by ${event.acknowledged_by}`],
      ["Ended", event.ended && `${exactMoment(event.ended)}: ${ending}`],
    ]),
  );
  if (event.urgent) made.append(row(element("a", { className: "button", id: "incident", href: `#report/${event.incident ?? event.id}` }, "Open the incident")));
  else if (isCarer && event.open) made.append(row(...(event.acknowledged ? [] : [act("Acknowledge", "acknowledge")]), act("Close: it is over", "close")));
  return made;
}

/**
 * @param {Event} event
 * @param {() => Promise<void>} refresh
 */
function verdict(event, refresh) {
  /** @param {string} choice */
  const mark = async (choice) => {
    await (choice === event.verdict ? unmark(event) : learnFrom(event, choice));
    await refresh();
  };
  const choices = ["Right", "Wrong"].map((label) => {
    const id = label.toLowerCase();
    return button(label, () => mark(id), { id, ariaPressed: String(event.verdict === id) });
  });
  return panel("Was this right?", row(...choices), hint("watchd learns from your answer where it can. Press it again to take it back."));
}

/**
 * @param {Event} event
 * @param {string} choice
 */
async function learnFrom(event, choice) {
  try {
    await change("POST", `api/events/${event.id}/mark`, { right: choice === "right" });
    say(`Marked ${choice}, and learned`);
  } catch (error) {
    if (!(error instanceof Error) || error.cause !== 409) throw error;
    say(`Marked ${choice}, but ${error.message}`);
  }
}

/** @param {Event} event */
async function unmark(event) {
  /** @type {import("./types.js").Lesson[]} */
  const lessons = await read("api/lessons");
  const lesson = lessons.find((one) => one.event === event.id);
  await (lesson ? change("DELETE", `api/lessons/${lesson.id}`) : change("PUT", `api/events/${event.id}/verdict`, { verdict: "" }));
  say("The mark is taken back");
}
