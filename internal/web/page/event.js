/** One event: its clip with boxes, its facts, and what the user can say about it. */

import { change, read } from "./api.js";
import { badge, button, facts, hint, panel, row, say } from "./controls.js";
import { element, place, redraw } from "./dom.js";
import { Overlay, TICKS_PER_SECOND } from "./overlay.js";
import { isAdmin, isCarer } from "./session.js";
import { follow } from "./state.js";
import { exactMoment } from "./words.js";

/** @typedef {import("./types.js").Event} Event */

const EVENT_EVERY_MS = 2000;

/** A cropped picture is this many times the size of the person, and at most this much enlarged. */
const CROP_MARGIN = 1.6;
const MOST_ZOOM = 3;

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
 * @param {boolean} [whole] Leaves the picture uncropped.
 * @returns {HTMLElement} Its snapshot, with a box about the person.
 */
export function thumbnail({ id, snapshot, box, width, height }, whole = false) {
  if (!snapshot) return element("div", { className: "thumbnail" }, "No picture");
  const picture = element("div", {}, element("img", { loading: "lazy", src: `api/events/${id}/snapshot`, alt: "" }));
  if (width && height) {
    const shape = width / height / (16 / 9);
    const [across, down] = [Math.min(shape, 1), Math.min(1 / shape, 1)];
    const [left = 0, top = 0, w = 0, h = 0] = (box ?? []).map((n, i) => n / (i % 2 ? height : width));
    const zoom = whole || w === 0 ? 1 : Math.max(1, Math.min(MOST_ZOOM, 1 / (CROP_MARGIN * Math.max(w * across, h * down))));
    /** @type {(side: number, middle: number) => number} Centres the person, as far as the picture reaches. */
    const start = (side, middle) => (side <= 1 ? (1 - side) / 2 : Math.min(0, Math.max(1 - side, 0.5 - middle * side)));
    place(picture, { width: zoom * across, height: zoom * down, left: start(zoom * across, left + w / 2), top: start(zoom * down, top + h / 2) });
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
    redraw(side, event, () => [about(event), isAdmin && event.camera !== "" && verdict(event)]);
    if (!stage.isConnected) root.append(element("div", { className: "split" }, stage, side));
  };
  const failure = await follow(path, EVENT_EVERY_MS, signal, show);
  if (failure) throw failure;
}

/** @param {Event} event */
const still = (event) => [
  thumbnail(event, true),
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

/** @param {Event} event */
function about(event) {
  /** @type {(label: string, id: string) => HTMLElement} */
  const act = (label, id) => button(label, () => change("POST", `api/events/${event.id}/${id}`), { id });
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

/** @param {Event} event */
function verdict(event) {
  /** @param {string} choice */
  const mark = (choice) => (choice === event.verdict ? unmark(event) : learnFrom(event, choice));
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
