/** The recordings of one camera, a day at a time: #recordings/hall, or #recordings/hall?at=2027-03-01T14:20:00Z. Times are Unix milliseconds. */

import { pause, read } from "./api.js";
import { button, cameraTabs, complain, field, hint, panel, row, say, select } from "./controls.js";
import { element, redraw } from "./dom.js";
import { cameraNames } from "./house.js";
import { Playback, recordingPath } from "./playback.js";
import { GAPS, Scrubber } from "./scrubber.js";
import { daysAfter } from "./words.js";

const MINUTE_MS = 60_000;
const REFRESH_MS = 10_000;

/** A jump lands this long before what it looks for. */
const LEAD_MS = 2000;

/** Less footage than this before the end of a span is not worth playing. */
const SLIVER_MS = 300;

const LENGTHS = [["0", "Whole day"], ["240", "4 hours"], ["60", "1 hour"], ["8", "8 minutes"]];
const SPEEDS = ["1", "2", "4", "8", "16"].map((speed) => [speed, `${speed}×`]);

/**
 * @typedef {object} Timeline
 * @property {string} from
 * @property {string} to
 * @property {string} record
 * @property {{from: string, to: string, gap?: string}[]} spans
 * @property {{from: string, to: string, action: string}[]} marks
 */

/**
 * @template {{from: string, to: string}} Range
 * @param {Range} range
 */
const timed = (range) => ({ ...range, from: Date.parse(range.from), to: Date.parse(range.to) });

/**
 * @param {string} camera
 * @param {number} time
 * @returns {Promise<HTMLElement[]>} A link to the minutes before a time, if they were recorded.
 */
export async function linkToRecording(camera, time) {
  const from = time - 5 * MINUTE_MS;
  /** @type {Pick<Timeline, "spans">} */
  const { spans } = await read(recordingPath(camera, "/timeline", { from, to: time })).catch(() => ({ spans: [] }));
  const href = `#recordings/${encodeURIComponent(camera)}?at=${new Date(Math.max(from, Date.parse(spans[0]?.from))).toJSON()}`;
  return spans.length > 0 ? [element("a", { className: "unprinted", href }, `Watch the minutes before, in ${camera}`)] : [];
}

/** One day of one camera, with the box's own clock. */
class Day {
  /**
   * @param {Timeline} timeline
   * @param {import("./types.js").Event[]} events
   */
  constructor(timeline, events) {
    this.name = timeline.from.slice(0, 10);
    this.record = timeline.record;
    this.from = Date.parse(timeline.from);
    this.to = Date.parse(timeline.to);
    this.spans = timeline.spans.map(timed);
    this.marks = timeline.marks.map(timed);
    this.events = events;
    /** Each time that the box has written gives its offset from UTC, which changes with summer time. */
    this.offsets = [timeline.from, ...timeline.spans.flatMap(({ from, to }) => [from, to]), ...timeline.marks.map(({ from }) => from)]
      .map((text) => ({ at: Date.parse(text), offset: Date.parse(text.replace(/[+-]\d\d:\d\d$/, "Z")) - Date.parse(text) }))
      .sort((a, b) => a.at - b.at);
  }

  /**
   * @param {string} camera
   * @param {string | number} when A day, or a time within it.
   */
  static async read(camera, when) {
    /** @type {(from: string | number, to: string | number) => Promise<Timeline>} */
    const timeline = (from, to) => read(recordingPath(camera, "/timeline", { from, to }));
    const name = typeof when === "string" ? when : (await timeline(when, when + 1)).from.slice(0, 10);
    const filter = new URLSearchParams({ camera, since: name, until: daysAfter(name, 1), limit: "1000" });
    /** @type {Promise<import("./types.js").Event[]>} */
    const events = read(`api/events?${filter}`);
    return new Day(...(await Promise.all([timeline(name, daysAfter(name, 1)), events])));
  }

  /** @param {number} time */
  clock(time) {
    const { offset } = this.offsets.findLast(({ at }) => at <= time) ?? this.offsets[0];
    return new Date(time + offset).toJSON().slice(11, 19);
  }
}

/** @type {import("./app.js").Show} */
export async function showRecordings(root, { subject, query }, signal) {
  const camera = cameraNames().includes(subject) ? subject : cameraNames()[0];
  if (camera === undefined) return;
  const asked = Date.parse(query.get("at") ?? "");
  root.append(cameraTabs("recordings", cameraNames(), camera));
  const view = new Recordings(camera, await Day.read(camera, asked || Date.now()), signal);
  root.append(view.root);
  if (!signal.aborted) await view.start(asked);
}

class Recordings {
  #camera;
  #day;
  #signal;
  #time = 0;
  /** Counts the user's jumps, so that the reply to an earlier one changes nothing. */
  #jumps = 0;
  #playback;
  #scrubber;
  #date = element("input", { type: "date", id: "day" });
  #clock = element("input", { type: "time", step: "1", id: "clock" });
  #length = select(LENGTHS, "0", { id: "length" });
  #action = select([], "", { id: "action" });
  #from = element("input", { type: "time", step: "1", id: "from" });
  #to = element("input", { type: "time", step: "1", id: "to" });
  #export = element("a", { className: "button primary", id: "export", download: "" }, "Export MP4");

  /**
   * @param {string} camera
   * @param {Day} day
   * @param {AbortSignal} signal
   */
  constructor(camera, day, signal) {
    this.#camera = camera;
    this.#day = day;
    this.#signal = signal;
    this.#playback = new Playback(camera, signal, { moved: (time) => this.#move(time), ended: (time) => this.#goOn(time).catch(complain) });
    this.#scrubber = new Scrubber(camera, (time) => this.#day.clock(time), (time) => this.#seek(time).catch(complain));
    this.#date.onchange = () => this.#date.value && this.#seekClock("00:00:00");
    this.#clock.onchange = () => this.#clock.value && this.#seekClock(this.#clock.value);
    this.#length.onchange = this.#action.onchange = () => this.#draw();
    this.#from.oninput = this.#to.oninput = () => this.#link();
    /** @type {(label: string, input: HTMLInputElement) => HTMLElement} */
    const here = (label, input) =>
      button(label, () => {
        input.value = this.#day.clock(this.#time);
        this.#link();
      });
    this.root = element(
      "div",
      { className: "view recordings" },
      element("section", { className: "card tile", ariaLabel: camera }, this.#playback.root, this.#scrubber.root, this.#controls()),
      panel(
        "Export",
        row(field("From", this.#from), here("Start here", this.#from), field("To", this.#to), here("End here", this.#to), this.#export),
        hint("Gaps are left out of the file. An end before the start is on the next day."),
      ),
    );
    this.#export.onclick = (event) => this.#checkExport(event);
  }

  #controls() {
    const { video } = this.#playback;
    const play = button("Play", () => (!video.paused ? video.pause() : this.#playback.loaded ? video.play() : this.#seek(this.#time)), { id: "play" });
    video.onplay = video.onpause = () => (play.textContent = video.paused ? "Play" : "Pause");
    const speed = select(SPEEDS, "1", { id: "speed" });
    speed.onchange = () => (video.playbackRate = video.defaultPlaybackRate = Number(speed.value));
    const sound = element("input", { type: "checkbox", onchange: () => (video.muted = !sound.checked) });
    return row(
      play,
      field("Day", this.#date),
      field("Time", this.#clock),
      field("Speed", speed),
      field("Show", this.#length),
      field("Look for", this.#action),
      button("Next", () => this.#next(), { id: "next" }),
      element("label", { className: "check" }, sound, "Sound"),
    );
  }

  /** @param {number} asked A time to play from, if it is a number. Otherwise the last minute is played. */
  async start(asked) {
    const last = this.#day.spans.at(-1);
    await this.#seek(asked || (last ? Math.max(last.from, last.to - MINUTE_MS) : Date.now()));
    [this.#from.value, this.#to.value] = [this.#time, this.#time + MINUTE_MS].map((time) => this.#day.clock(time));
    this.#link();
    while (!this.#signal.aborted) {
      await pause(REFRESH_MS, this.#signal);
      if (this.#day.to > Date.now() && !this.#signal.aborted) await this.#refresh().catch(() => {}); // a banner says when watchd is away
    }
  }

  async #refresh() {
    const day = await Day.read(this.#camera, this.#day.name);
    if (day.name === this.#day.name) this.#day = day;
    this.#draw();
  }

  /** The bar shows the whole day, or the part of it that the time is in. */
  #draw() {
    const day = this.#day;
    const length = Number(this.#length.value) * MINUTE_MS || day.to - day.from;
    const from = day.from + Math.floor((Math.min(this.#time, day.to - 1) - day.from) / length) * length;
    const chosen = this.#action.value;
    const actions = [...new Set([chosen, ...day.marks.map(({ action }) => action)])].filter(Boolean).sort();
    redraw(this.#action, actions, () => [new Option("anyone", ""), ...actions.map((name) => new Option(name, name, false, name === chosen))]);
    this.#scrubber.show(day, from, from + length, chosen);
  }

  /** @param {number} time */
  #move(time) {
    const minuteOf = (/** @type {number} */ t) => Math.floor(t / MINUTE_MS);
    const newMinute = minuteOf(time) !== minuteOf(this.#time);
    this.#time = time;
    if (newMinute) this.#draw();
    this.#scrubber.moveTo(time);
    if (document.activeElement !== this.#clock) this.#clock.value = this.#day.clock(time);
  }

  /** @param {string} clock */
  async #seekClock(clock) {
    const from = `${this.#date.value}T${clock}`;
    try {
      /** @type {Timeline} The box knows what its own clock means. */
      const reply = await read(recordingPath(this.#camera, "/timeline", { from, to: daysAfter(this.#date.value, 1) }));
      await this.#seek(Date.parse(reply.from));
    } catch (error) {
      complain(error);
    }
  }

  /**
   * Plays from a time, or from the first footage after it on that day.
   * @param {number} time
   */
  async #seek(time) {
    const jump = ++this.#jumps;
    if (time < this.#day.from || time >= this.#day.to) {
      const day = await Day.read(this.#camera, time);
      if (jump !== this.#jumps || this.#signal.aborted) return;
      this.#day = day;
    }
    const day = this.#day;
    if (document.activeElement !== this.#date) this.#date.value = day.name;
    this.#link();
    const span = day.spans.find(({ to }) => to - SLIVER_MS > time);
    this.#move(Math.max(time, span?.from ?? time));
    this.#draw();
    if (span && span.from - time > LEAD_MS && span !== day.spans[0]) say(`Nothing is kept of ${day.clock(time)}: ${GAPS[span.gap ?? "stopped"]}`);
    if (span) this.#playback.play(this.#time, span.to);
    else if (day.record === "events") this.#playback.stop(`${this.#camera} keeps only the clips of its events. To keep more, give it “record: people” or “record: always”.`);
    else this.#playback.stop(`Nothing is recorded after ${day.clock(time)} on this day.`);
  }

  /** @param {number} time Where the video has ended. */
  async #goOn(time) {
    const jump = this.#jumps;
    if (!this.#day.spans.some(({ to }) => to - SLIVER_MS > time)) await this.#refresh();
    if (jump === this.#jumps && !this.#signal.aborted) await this.#seek(time);
  }

  async #next() {
    const action = this.#action.value;
    try {
      /** @type {{time: string}} */
      const { time } = await read(recordingPath(this.#camera, "/next", { after: this.#time + LEAD_MS + SLIVER_MS, action }));
      if (Date.parse(time) > (this.#day.spans.at(-1)?.to ?? 0)) await this.#refresh();
      await this.#seek(Date.parse(time) - LEAD_MS);
    } catch (error) {
      if (!(error instanceof Error) || error.cause !== 404) throw error;
      say(action ? `There is no later “${action}”` : "Nobody comes into view after this");
    }
  }

  #range() {
    const [from, to, day] = [this.#from.value, this.#to.value, this.#day.name];
    return { from: `${day}T${from}`, to: `${to > from ? day : daysAfter(day, 1)}T${to}` };
  }

  #link() {
    this.#export.href = recordingPath(this.#camera, "", this.#range());
  }

  /**
   * Downloads only once the range is known to hold something, since a browser does not show why a download was refused.
   * @param {MouseEvent} event
   */
  async #checkExport(event) {
    event.preventDefault();
    try {
      /** @type {Timeline} */
      const { spans } = await read(recordingPath(this.#camera, "/timeline", this.#range()));
      if (spans.length === 0) say("Nothing was recorded between those times", true);
      else element("a", { href: this.#export.href, download: "" }).click();
    } catch (error) {
      complain(error);
    }
  }
}
