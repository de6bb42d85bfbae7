/** The system view: whether alerts get through, the disk, and each camera's health and model. */

import { badge, button, facts, hint, panel, row } from "./controls.js";
import { element, redraw } from "./dom.js";
import { cameraNames, onAlerts } from "./house.js";
import { logPanel } from "./log.js";
import { ModelPanel } from "./model.js";
import { linePlot, meter } from "./plots.js";
import { ringAll } from "./setup-phone.js";
import { advice, troubleOf } from "./sight.js";
import { follow } from "./state.js";
import { tokensPanel } from "./tokens.js";
import { capitalised, count, duration, moment, percent, sentence, size } from "./words.js";

/** @typedef {import("./types.js").Alerts} Alerts */
/** @typedef {import("./types.js").Camera} Camera */

const HEALTH_EVERY_MS = 1000;
const LEARNING_EVERY_MS = 3000;

/** Rates are plotted for this many readings, each over the last few so that they do not jitter. */
const PLOTTED = 60;
const SMOOTHED = 4;

const NO_SECOND_LOOK =
  "There is no second look, so most people who roll out of bed or whose fall was not seen are missed, " +
  "and beds, televisions and mirrors need zones and masks. See “The second look” in docs/people.md.";

/** @type {import("./app.js").Show} */
export function showSystem(root, _, signal) {
  const cameras = new Map(cameraNames().map((name) => [name, { health: new Health(name), model: new ModelPanel() }]));
  const cards = [...cameras].map(([name, { health, model }]) =>
    element("section", { className: "card camera", ariaLabel: name }, health.root, element("details", { className: "panel advanced" }, element("summary", {}, "Advanced: the model"), model.root)),
  );
  root.append(element("div", { className: "split" }, alertsPanel(signal), storagePanel(signal)), ...cards, tokensPanel(signal), logPanel());
  follow("api/cameras", HEALTH_EVERY_MS, signal, (/** @type {Camera[]} */ all) => {
    for (const camera of all) cameras.get(camera.name)?.health.add(camera);
  });
  follow("api/learning", LEARNING_EVERY_MS, signal, (/** @type {import("./types.js").Learning[]} */ all) => {
    for (const learning of all) cameras.get(learning.camera)?.model.show(learning);
  });
  onAlerts(signal, (alerts) => {
    for (const state of alerts.cameras) cameras.get(state.name)?.health.setState(state);
  });
}

/** @param {AbortSignal} signal */
function alertsPanel(signal) {
  const list = element("ul", { className: "list" });
  const test = button("Send a test alert", ringAll, { id: "test" });
  onAlerts(signal, ({ receivers, warnings }) => {
    test.disabled = receivers.length === 0;
    redraw(list, [receivers, warnings], () => [
      ...receivers.map(({ name, kind, waiting, error, tested, answered }) =>
        element(
          "li",
          {},
          element("div", {}, element("strong", {}, name), hint(waiting > 0 ? `${kind} · ${count(waiting, "alert")} waiting` : kind), hint(rehearsed(tested, answered))),
          error ? badge("Failing", "bad") : badge("No failure", "good"),
        ),
      ),
      ...warnings.map((warning) => element("li", { className: "problem" }, sentence(capitalised(warning)))),
    ]);
  });
  return panel("Alerts", list, row(test));
}

/**
 * @param {string} [tested] When the last test was sent.
 * @param {string} [answered] When one was last acknowledged.
 */
function rehearsed(tested, answered) {
  if (!tested) return "Never tested";
  if (!answered) return `Has never answered a test. The last was sent ${moment(tested)}`;
  const missed = Date.parse(answered) < Date.parse(tested) ? `, but not the one of ${moment(tested)}` : "";
  return `Last answered a test ${moment(answered)}${missed}`;
}

/** @param {AbortSignal} signal */
function storagePanel(signal) {
  const body = element("div", { className: "view" });
  onAlerts(signal, ({ box, time_zone, storage, second_look }) => {
    const [used, free] = [`${size(storage.bytes)} of ${size(storage.max_bytes)}`, size(storage.free_bytes)];
    redraw(body, [box, time_zone, used, free, storage.low, second_look], () => [
      facts([["Name", box], ["Time zone", time_zone === "Local" ? "The system's" : time_zone], ["Clips and snapshots", used], ["Free on the disk", free]]),
      meter(storage.bytes / storage.max_bytes, ""),
      storage.low && element("p", { className: "problem" }, "The disk is nearly full, so the oldest clips are being deleted."),
      !second_look && element("p", { className: "caveat", id: "no-second-look" }, NO_SECOND_LOOK),
    ]);
  });
  return panel("This box", body);
}

/** One camera's state, and its rates since the view was opened. */
class Health {
  #badges = row();
  #body = element("div", { className: "view" });
  /** @type {(Camera & {at: number})[]} */
  #readings = [];
  /** @type {Alerts["cameras"][number] | undefined} */
  #state;

  /** @param {string} name */
  constructor(name) {
    this.root = element("div", { className: "panel" }, row(element("h2", {}, name), this.#badges), this.#body);
  }

  /** @param {Alerts["cameras"][number]} state */
  setState(state) {
    this.#state = state;
  }

  /** @param {Camera} camera */
  add(camera) {
    const readings = this.#readings;
    if (camera.frames_analyzed < (readings.at(-1)?.frames_analyzed ?? 0)) readings.length = 0; // watchd has restarted
    if (readings.push({ ...camera, at: performance.now() / 1000 }) > PLOTTED + 1) readings.shift();
    /** @param {"frames_analyzed" | "cpu_seconds"} total */
    const rates = (total) =>
      readings.slice(1).map((now, i) => {
        const then = readings[Math.max(i + 1 - SMOOTHED, 0)];
        return (now[total] - then[total]) / (now.at - then.at);
      });
    /** @type {(title: string, values: number[], step: number, word: (value: number) => string) => HTMLElement} */
    const plot = (title, values, step, word) => {
      const high = step * Math.max(1, Math.ceil(Math.max(...values) / step));
      return linePlot({ title, values, word, range: [0, high], places: PLOTTED, ends: ["a minute ago", "now"] });
    };
    const trouble = troubleOf(camera);
    this.#badges.replaceChildren(
      trouble ? badge(trouble.label, trouble.tone) : badge("Watching", "good"),
      this.#state?.pause_ends && camera.sight.cause !== "paused" ? badge("Paused", "warn") : "",
      camera.idle ? badge("Idle: nothing moves") : "",
      camera.privacy ? badge("Private") : "",
    );
    this.#body.replaceChildren(
      camera.error ? element("p", { className: "problem" }, sentence(camera.error)) : "",
      camera.notice ? element("p", { className: trouble?.tone === "bad" ? "problem" : "caveat" }, advice(camera)) : "",
      facts([
        ["Picture", camera.width > 0 ? `${camera.width} × ${camera.height}` : "None yet"],
        ["Unseen since the start", duration(camera.unseen_seconds)],
        ["Analysed", camera.frames_analyzed.toLocaleString()],
        ["Dropped", camera.frames_dropped.toLocaleString()],
        ["Viewers", String(camera.viewers)],
      ]),
      element(
        "div",
        { className: "plots" },
        plot("Frames analysed a second", rates("frames_analyzed"), 20, (rate) => rate.toFixed(1)),
        plot("CPU, of one core", rates("cpu_seconds"), 0.1, percent),
      ),
    );
  }
}
