/** The zones view: one camera's zones, lines and masks, drawn on its picture. */

import { cameraPath, change, pause, read, request } from "./api.js";
import { badge, button, cameraTabs, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { Drawing, KINDS } from "./drawing.js";
import { cameraNames, onAlerts } from "./house.js";

/** @typedef {import("./types.js").Layout} Layout */
/** @typedef {import("./types.js").Kind} Kind */
/** @typedef {import("./types.js").Shape} Shape */

const PICTURE_EVERY_MS = 2000;

/** @type {Record<Kind, string>} */
const PURPOSES = {
  zones: "If watchd mistakes a bed or a sofa, draw around where people lie and tick Rest: lying there is then no fall. Draw other zones on the floor, since a person is where their feet are.",
  lines: "Crossed by the feet, such as at a door. Days counts who goes in and out.",
  masks: "Hidden from analysis, such as a television that watchd has not found. Falls there go unseen.",
};

/** @type {Partial<Record<Kind, string[][]>>} */
const ALERTS = {
  zones: [["enter", "Alert when someone enters"], ["leave", "Alert when someone leaves"], ["loiter", "Alert when someone stays a minute"]],
  lines: [["cross", "Alert when someone crosses"]],
};

/** @typedef {{layout: Layout, version: string}} Saved */

/** @type {Map<string, {layout: Layout, base: Saved}>} Unsaved work by camera, with what it started from. It outlasts a look at another view. */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size > 0 && event.preventDefault());

/** @type {import("./app.js").Show} */
export async function showZones(root, { subject }, signal) {
  const camera = subject || cameraNames()[0];
  root.append(cameraTabs("zones", cameraNames(), camera));
  const path = `${cameraPath(camera)}/zones`;
  /** @returns {Promise<Saved>} */
  const load = async () => {
    const response = await request(path);
    return { layout: await response.json(), version: response.headers.get("ETag") ?? "" };
  };
  let base = drafts.get(camera)?.base ?? (await load());
  const drawing = new Drawing(drafts.get(camera)?.layout ?? structuredClone(base.layout), update);

  /** @param {Saved} saved */
  const adopt = (saved) => {
    base = saved;
    drawing.load(structuredClone(saved.layout));
  };
  const store = async () => {
    if (!drawing.settle()) return say("Not saved: finish or cancel the shape that you are drawing", true);
    await change("PUT", path, drawing.layout, { "If-Match": base.version }).catch((error) => {
      throw error.cause === 412 ? new Error("Not saved: someone else has changed these shapes. Discard shows theirs") : error;
    });
    adopt(await load());
    /** @type {import("./types.js").Settings} */
    const { rules } = await read("api/settings");
    const overruled = overrides(camera, base.layout, rules);
    return say(overruled.length > 0 ? `Saved. ${overruled.join(" ")}` : "Saved, and in force now");
  };
  const [save, discard] = [button("Save", store, { className: "primary", id: "save" }), button("Discard", async () => adopt(await load()), { id: "discard" })];
  const unsaved = badge("Not saved", "warn");
  const lists = element("div", { className: "view" });

  function update() {
    const changed = JSON.stringify(drawing.layout) !== JSON.stringify(base.layout);
    if (changed) drafts.set(camera, { layout: drawing.layout, base });
    else drafts.delete(camera);
    save.disabled = discard.disabled = unsaved.hidden = !changed;
    redraw(lists, drawing.edition, () => KINDS.map((kind) => shapeList(drawing, kind)));
    const shapes = KINDS.flatMap((kind) => drawing.layout[kind]);
    lists.querySelectorAll("li").forEach((item, i) => item.classList.toggle("chosen", shapes[i] === drawing.chosen));
  }

  const example = element("code", {}, "{when: leave, zones: [bed], hours: 22:00-06:30}");
  const rules = hint("For certain hours, one direction or certain receivers, write a rule in the configuration, such as ", example, ".");
  const mapped = hint("Dashed outlines are what watchd has found by itself. Your own shapes overrule them.");
  mapped.hidden = true;
  const saving = element("div", { className: "card panel" }, row(save, discard, unsaved), mapped, rules);
  const unsavable = panel("Zones cannot be saved yet", hint("watchd was started with --source, so it has no file to keep them in. Write the camera into a configuration file, as in the README, and start watchd with --config."));
  unsavable.id = "unsavable";
  onAlerts(signal, ({ configuration }) => (unsavable.hidden = !configuration.no_file));
  root.append(unsavable, element("div", { className: "split" }, element("div", { className: "view" }, drawing.root, saving), lists));
  update();

  // Each picture is shown only once it has loaded, and needs an address of its own to be fetched at all.
  while (!signal.aborted) {
    const picture = element("img", { src: `${cameraPath(camera)}/snapshot?${Date.now()}`, alt: "", draggable: false });
    await picture.decode().then(
      () => drawing.showPicture(picture),
      () => drawing.showPicture(undefined),
    );
    /** @type {import("./types.js").Piece[]} */
    const found = await read(`${cameraPath(camera)}/map`).catch(() => []);
    drawing.showFound(found);
    mapped.hidden = found.length === 0;
    const shown = base;
    const latest = await load().catch(() => shown);
    if (base === shown && latest.version !== shown.version && !drafts.has(camera) && !drawing.sketching && !signal.aborted) adopt(latest);
    await pause(PICTURE_EVERY_MS, signal);
  }
}

/**
 * @param {string} camera
 * @param {Layout} layout
 * @param {import("./types.js").Setting[]} rules
 * @returns {string[]} A sentence for each shape whose own alert gives way to a rule.
 */
function overrides(camera, layout, rules) {
  /** @type {(list: unknown, name: string) => boolean} */
  const names = (list, name) => [list].flat().map(String).includes(name);
  const here = rules.filter(({ keys }) => keys.cameras === undefined || names(keys.cameras, camera));
  return KINDS.flatMap((kind) =>
    layout[kind].flatMap(({ name, alert }) => {
      const rule = here.find(({ keys }) => String(keys.when).toLowerCase() === alert && names(keys[kind], name));
      return rule ? [`The rule “${rule.name}” takes the place of the alert of ${name}.`] : [];
    }),
  );
}

/**
 * @param {Drawing} drawing
 * @param {Kind} kind
 */
function shapeList(drawing, kind) {
  const noun = kind.slice(0, -1);
  const items = drawing.layout[kind].map((shape, i) => {
    const name = element("input", { id: `${kind}-${i}`, value: shape.name, maxLength: 64, ariaLabel: `The ${noun}'s name` });
    name.oninput = () => drawing.edit(shape, { name: name.value.trim() });
    // Tabbing to the corners would choose each shape on the way.
    name.onkeydown = (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      drawing.focusCorner(0);
    };
    const alert = select([["", "No alert but by a rule"], ...(ALERTS[kind] ?? [])], shape.alert ?? "", { ariaLabel: `The ${noun}'s alert` });
    alert.onchange = () => drawing.edit(shape, { alert: alert.value || undefined });
    const rest = element("input", { type: "checkbox", checked: shape.rest });
    rest.onchange = () => {
      if (rest.checked && alert.value === "enter") alert.value = ""; // going to bed is no news
      drawing.edit(shape, { rest: rest.checked, alert: alert.value || undefined });
    };
    const remove = button("✕", () => drawing.remove(kind, shape), { className: "small", ariaLabel: `Delete this ${noun}`, title: "Delete" });
    const item = element("li", {}, name, kind === "zones" ? element("label", { className: "check" }, rest, "Rest") : "", remove, kind in ALERTS ? alert : "");
    item.addEventListener("focusin", () => drawing.choose(shape));
    return item;
  });
  const add = button(`Draw a ${noun}`, () => drawing.begin(kind), { className: "small", id: `draw-${noun}` });
  const made = panel(kind[0].toUpperCase() + kind.slice(1), add, hint(PURPOSES[kind]), element("ul", {}, ...items));
  made.classList.add("shapes", kind);
  return made;
}
