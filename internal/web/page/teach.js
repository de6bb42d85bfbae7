/** The teach view: record takes of an action for one camera, and undo lessons. */

import { cameraPath, change, pause, read } from "./api.js";
import { badge, button, cameraTabs, cautiousButton, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { cameraNames } from "./house.js";
import { beep } from "./sound.js";
import { follow } from "./state.js";
import { Tile } from "./tile.js";
import { count, moment } from "./words.js";

/** @typedef {import("./types.js").Lesson} Lesson */

const ADVISED_TAKES = 5;

const LESSONS_EVERY_MS = 3000;

/** @typedef {{id: number, recorded: string}} Take IDs start again with the daemon, so the time tells takes apart. */

/** @type {import("./app.js").Show} */
export async function showTeach(root, { subject }, signal) {
  const camera = subject || cameraNames()[0];
  root.append(cameraTabs("teach", cameraNames(), camera));
  await read(cameraPath(camera)); // says so if there is none
  if (signal.aborted) return;
  const tile = new Tile(camera, false);
  signal.addEventListener("abort", () => tile.close());
  follow(cameraPath(camera), 1000, signal, (/** @type {import("./types.js").Camera} */ status) => tile.update(status));
  const cue = element("p", { className: "cue", role: "status" });
  tile.root.querySelector(".screen")?.append(cue);

  const known = element("datalist", { id: "actions" });
  const lessons = element("ul", { className: "list" });
  /** @type {Lesson[]} */
  let all = [];
  /** @type {import("./types.js").Learning[]} */
  let learning = [];
  const draw = () => {
    const actions = learning.find((one) => one.camera === camera)?.actions ?? [];
    redraw(known, actions, () => actions.map((action) => new Option(action)));
    const teachers = new Set([camera]);
    for (const name of teachers) learning.find((one) => one.camera === name)?.bridge?.sources.forEach((source) => teachers.add(source));
    const used = all.filter((lesson) => lesson.camera === camera || (teachers.has(lesson.camera) && lesson.kind !== "wrong"));
    redraw(lessons, used, () => (used.length > 0 ? used.map((lesson) => lessonItem(lesson, camera)) : [element("li", {}, hint("No lessons yet."))]));
  };
  const events = element("a", { href: `#events?${new URLSearchParams({ camera })}` }, "an event");
  const side = element(
    "div",
    { className: "view" },
    lessonForm(camera, cue, signal),
    panel("Lessons", hint("Marking ", events, " right or wrong is a lesson too. Lessons keep descriptors, not video."), lessons),
  );
  root.append(element("div", { className: "split" }, element("div", {}, tile.root), side), known);
  follow("api/lessons", LESSONS_EVERY_MS, signal, (/** @type {Lesson[]} */ reply) => {
    all = reply;
    draw();
  });
  follow("api/learning", LESSONS_EVERY_MS, signal, (/** @type {import("./types.js").Learning[]} */ reply) => {
    learning = reply;
    draw();
  });
}

/**
 * @param {string} camera
 * @param {HTMLElement} cue Tells the performer when to act.
 * @param {AbortSignal} signal
 */
function lessonForm(camera, cue, signal) {
  const draftKey = `lesson ${camera}`;
  /** @type {{action: string, takes: Take[]}} The lesson in the making, which outlasts a reload. */
  const draft = JSON.parse(sessionStorage.getItem(draftKey) ?? '{"action": "", "takes": []}');
  const name = element("input", { id: "action", value: draft.action, maxLength: 64, placeholder: "such as kick", autocomplete: "off" });
  name.setAttribute("list", "actions");
  const wait = select([["3", "3 s"], ["10", "10 s"], ["0", "None"]], "3", { id: "wait" });
  const length = select([2, 3, 5, 10].map((n) => [String(n), `${n} s`]), "3", { id: "length" });
  const takes = row();
  const rule = element("pre", {});
  let action = "kick"; // the last name that was typed, since teaching clears the field

  const record = async () => {
    try {
      for (let left = Number(wait.value); left > 0 && !signal.aborted; left--) {
        cue.textContent = String(left);
        await pause(1000, signal);
      }
      if (signal.aborted) return;
      cue.textContent = "Now";
      beep(880);
      /** @type {Take} */
      const take = await change("POST", `${cameraPath(camera)}/takes`, { seconds: Number(length.value) });
      beep(440);
      draft.takes.push(take);
    } finally {
      cue.textContent = "";
      update();
    }
  };
  const learn = async () => {
    /** @type {Lesson} */
    const lesson = await change("POST", "api/lessons", { camera, action: draft.action, takes: draft.takes.map(({ id }) => id) });
    say(`Learned “${lesson.action}” from ${count(draft.takes.length, "take")}. Try it in front of the camera`);
    draft.takes = [];
    name.value = "";
    update();
  };
  const teach = button("Teach it", learn, { className: "primary", id: "teach" });

  function update() {
    draft.action = name.value;
    sessionStorage.setItem(draftKey, JSON.stringify(draft));
    action = name.value.trim() || action;
    rule.textContent = `rules:\n  ${action}:\n    action: ${action}\n    for: 0.5s`;
    teach.disabled = draft.takes.length === 0 || name.value.trim() === "";
    /** @type {(take: Take, i: number) => HTMLElement} */
    const chip = (_, i) => {
      const drop = () => {
        draft.takes.splice(i, 1);
        update();
      };
      return button(`Take ${i + 1} ✕`, drop, { className: "small take", ariaLabel: `Drop take ${i + 1}` });
    };
    redraw(takes, draft.takes, () => [...draft.takes.map(chip), hint(`${draft.takes.length} of about ${ADVISED_TAKES} takes`)]);
  }
  follow(`${cameraPath(camera)}/takes`, LESSONS_EVERY_MS, signal, (/** @type {Take[]} */ held) => {
    const kept = draft.takes.filter((take) => held.some(({ id, recorded }) => id === take.id && recorded === take.recorded));
    if (kept.length === draft.takes.length) return;
    say(`watchd no longer holds ${count(draft.takes.length - kept.length, "take")}, as after a restart. Record again`, true);
    draft.takes = kept;
    update();
  });
  name.oninput = update;
  update();
  return panel(
    "Teach an action",
    hint("Stand in full view. Perform it from the high beep to the low one, a little differently in each take. For a new action, first move about for half a minute, so that watchd can tell it from the rest."),
    field("Name", name),
    row(field("Time to get ready", wait), field("Length of a take", length)),
    takes,
    row(button("Record a take", record, { id: "record" }), teach),
    hint("It then shows on the live picture. For an alert too, put this rule in the configuration:"),
    rule,
  );
}

/**
 * @param {Lesson} lesson
 * @param {string} camera The one that is shown, which may have learned it from another.
 */
function lessonItem(lesson, camera) {
  const undo = async () => {
    await change("DELETE", `api/lessons/${lesson.id}`);
    say("The lesson is undone");
  };
  const name = lesson.event ? element("a", { href: `#events/${lesson.event}` }, lesson.action) : lesson.action;
  const kind = lesson.kind === "action" ? badge("Taught") : badge(`Marked ${lesson.kind}`, lesson.kind === "right" ? "good" : "warn");
  const words = element("div", {}, element("strong", {}, name), " ", kind, hint(moment(lesson.time)));
  const source = element("a", { href: `#teach/${encodeURIComponent(lesson.camera)}` }, `From ${lesson.camera}`);
  return element("li", {}, words, lesson.camera === camera ? cautiousButton("Undo", "Forget this lesson?", undo) : source);
}
