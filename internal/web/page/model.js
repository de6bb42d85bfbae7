/** One camera's model: its versions, its bridge, and the ways to stop or undo its learning. */

import { cameraPath, change } from "./api.js";
import { badge, button, cautiousButton, hint, row, say } from "./controls.js";
import { element, redraw } from "./dom.js";
import { barPlot, linePlot } from "./plots.js";
import { count, moment, percent, sentence } from "./words.js";

/** @typedef {import("./types.js").Learning} Learning */

/** @type {Record<string, string>} */
const CAUSES = {
  start: "The first model",
  adapted: "Adapted to this camera",
  bridged: "Learned from another camera",
  lesson: "A lesson",
  undo: "A lesson was undone",
  rollback: "Rolled back",
  reset: "Reset",
  upgrade: "A new base model",
  configuration: "The configuration changed",
  repair: "Repaired",
};

export class ModelPanel {
  root = element("div", { className: "view" });
  #versionsOpen = false;

  /** @param {Learning} learning */
  show(learning) {
    const { camera, version, adapt, frozen, history, bridge, refused, last_refusal } = learning;
    /** @type {(route: string, body: object | undefined, news: string) => Promise<void>} */
    const send = async (route, body, news) => {
      await change("POST", `${cameraPath(camera)}/model/${route}`, body);
      say(`${camera} ${news}`);
    };
    const freeze = () => send("freeze", { frozen: !frozen }, frozen ? "may learn by itself again" : "keeps its model as it is");
    const reset = () => send("reset", undefined, "has forgotten what it learned by itself. Lessons stay");
    /** @param {number} to */
    const rollBack = (to) => send("rollback", { version: to }, `is back at version ${to}, and frozen`);
    const state = frozen ? badge("Frozen", "warn") : adapt ? badge("Adapting", "good") : badge("Not adapting");

    redraw(this.root, [version, frozen, history, bridge, refused], () => [
      row(element("h3", {}, `Model, version ${version}`), state),
      history.length > 1 ? accuracyPlot(history) : hint("This is the first model. Each change will be plotted here."),
      refused > 0 && hint(sentence(`The guard has refused ${count(refused, "candidate")}. The last: ${last_refusal}`)),
      ...(bridge ? bridgeParts(bridge) : []),
      this.#versions(learning, rollBack),
      row(
        button(frozen ? "Unfreeze" : "Freeze", freeze, { id: `freeze-${camera}` }),
        cautiousButton("Reset", "Forget what it learned?", reset),
        element("a", { className: "button", href: `${cameraPath(camera)}/model`, download: "" }, "Export"),
      ),
    ]);
  }

  /**
   * @param {Learning} learning
   * @param {(version: number) => Promise<void>} rollBack
   */
  #versions({ history, version: current }, rollBack) {
    const items = history.toReversed().map(({ version, time, cause, reference, kept }) => {
      const back = kept ? button("Roll back", () => rollBack(version), { className: "small", ariaLabel: `Roll back to version ${version}` }) : "";
      const words = element("div", {}, `${version}. ${CAUSES[cause] ?? cause}`, hint(`${moment(time)} · ${percent(reference)}`));
      return element("li", {}, words, version === current ? badge("In use") : back);
    });
    const summary = element("summary", {}, `Versions and rollback (${history.length})`);
    const details = element("details", { open: this.#versionsOpen }, summary, element("ul", { className: "list versions" }, ...items));
    details.ontoggle = () => (this.#versionsOpen = details.open);
    return details;
  }
}

/** @param {import("./types.js").Version[]} history */
function accuracyPlot(history) {
  const values = history.map((version) => version.reference);
  return linePlot({
    title: "Accuracy on the reference windows",
    values,
    range: [Math.max(0, Math.floor(10 * Math.min(...values, 1) - 0.5) / 10), 1],
    word: percent,
    ends: [`version ${history[0].version}`, `version ${history.at(-1)?.version}`],
    notes: history.map(({ version, cause, reference }) => `${version}. ${CAUSES[cause] ?? cause}: ${percent(reference)}`),
  });
}

/** @param {import("./types.js").Bridge} bridge */
function bridgeParts({ sources, mode, pairs, agreement_before, agreement_after, in_use, reason, parts }) {
  const waiting = mode === "waiting";
  const agreement = barPlot("Agreement", [
    { name: "Without the bridge", share: agreement_before, chosen: !in_use },
    { name: "With it", share: agreement_after, chosen: in_use },
  ]);
  const scores = (parts ?? []).map(({ name, score, chosen }) => ({ name, share: score, chosen }));
  return [
    row(element("h3", {}, `Bridge from ${sources.join(", ")}`), in_use ? badge("In use", "good") : badge(waiting ? "Waiting" : "Not in use")),
    hint(`Lessons from ${sources.join(", ")} apply here with or without it.`),
    hint([!waiting && mode, count(pairs, "pair"), reason].filter(Boolean).join(" · ")),
    !waiting && element("div", { className: "plots" }, agreement, scores.length > 0 ? barPlot("What was tried", scores) : ""),
  ];
}
