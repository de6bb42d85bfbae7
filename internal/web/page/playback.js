/** Plays a camera's recordings with their boxes, a few minutes at a time. Times are Unix milliseconds. */

import { cameraPath, pause, read, request } from "./api.js";
import { element } from "./dom.js";
import { mediaSource } from "./mp4.js";
import { Overlay, TICKS_PER_SECOND } from "./overlay.js";

/** How much is asked for at once. */
const STRETCH_MS = 300_000;

/** How much video is fetched ahead, in seconds, at normal speed and at most. A browser has room for about 100 MB. */
const AHEAD_S = 10;
const MOST_AHEAD_S = 40;

/**
 * @param {string} camera
 * @param {string} route What follows "recording".
 * @param {Record<string, string | number>} query Numbers are times.
 * @returns {string}
 */
export function recordingPath(camera, route, query) {
  const texts = Object.entries(query).map(([key, value]) => [key, typeof value === "number" ? new Date(value).toJSON() : value]);
  return `${cameraPath(camera)}/recording${route}?${new URLSearchParams(texts)}`;
}

export class Playback {
  video = element("video", { muted: true, playsInline: true, disableRemotePlayback: true });
  #overlay = new Overlay();
  #notice = element("p", { className: "notice", role: "status" });
  #camera;
  #loading = new AbortController();
  /** The times of the video's first frame, and of the end of what was asked for. */
  #start = 0;
  #end = 0;

  /**
   * @param {string} camera
   * @param {AbortSignal} closed
   * @param {{moved: (time: number) => void, ended: (time: number) => void}} listener
   */
  constructor(camera, closed, { moved, ended }) {
    const { video } = this;
    this.#camera = camera;
    this.root = element("div", { className: "screen" }, video, this.#overlay.canvas, this.#notice);
    video.onresize = () => this.root.style.setProperty("--shape", `${video.videoWidth} / ${video.videoHeight}`);
    video.onended = () => ended(this.#end);
    video.onerror = () => this.stop("This part cannot be played here. Try exporting it.");
    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_, { mediaTime }) => {
      video.requestVideoFrameCallback(onFrame);
      if (this.#loading.signal.aborted) return;
      this.#notice.hidden = true;
      this.#overlay.show(Math.round((mediaTime + 0.001) * TICKS_PER_SECOND)); // boxes are timed to the millisecond
      moved(this.#start + 1000 * mediaTime);
    };
    video.requestVideoFrameCallback(onFrame);
    closed.addEventListener("abort", () => {
      this.stop("");
      this.#overlay.close();
    });
  }

  /** Whether there is video to go on with. */
  get loaded() {
    return !this.#loading.signal.aborted && !this.video.ended;
  }

  /** @param {string} notice What to show in place of the picture. */
  stop(notice) {
    this.#loading.abort();
    this.video.pause();
    this.#notice.textContent = notice;
    this.#notice.hidden = false;
  }

  /**
   * @param {number} from
   * @param {number} until The end of the unbroken footage.
   */
  async play(from, until) {
    this.#loading.abort();
    const { signal } = (this.#loading = new AbortController());
    const to = (this.#end = Math.min(until, from + STRETCH_MS));
    try {
      const response = await request(recordingPath(this.#camera, "", { from, to, play: "true" }), { signal });
      this.#start = Date.parse(response.headers.get("Recording-Start") ?? "");
      this.#loadBoxes(signal);
      await this.#feed(response, Math.max(from - this.#start, 0) / 1000, signal);
    } catch (error) {
      if (!signal.aborted) this.stop(`This part cannot be played: ${error instanceof Error ? error.message : error}`);
    }
  }

  /** @param {AbortSignal} signal */
  async #loadBoxes(signal) {
    this.#overlay.reset();
    /** @type {{frames: (import("./overlay.js").Labels & {t: number})[]}} The video plays without them too. */
    const { frames } = await read(recordingPath(this.#camera, "/boxes", { from: this.#start, to: this.#end })).catch(() => ({ frames: [] }));
    if (!signal.aborted) this.#overlay.load(frames.map((frame) => ({ ...frame, ticks: Math.round(frame.t * TICKS_PER_SECOND) })));
  }

  /**
   * @param {Response} response
   * @param {number} skip The seconds from its key frame to the time that was asked for.
   * @param {AbortSignal} signal
   */
  async #feed(response, skip, signal) {
    const { video } = this;
    const source = mediaSource();
    const reader = response.body?.getReader();
    if (!source || !reader) throw new Error("this browser cannot play H.264 video");
    video.src = URL.createObjectURL(source);
    await new Promise((resolve) => source.addEventListener("sourceopen", resolve, { signal }));
    URL.revokeObjectURL(video.src);
    const buffer = source.addSourceBuffer(response.headers.get("Recording-Type") ?? "");
    video.currentTime = skip;
    video.play().catch(() => {}); // the user can press Play
    const ahead = () => (buffer.buffered.length ? buffer.buffered.end(buffer.buffered.length - 1) - Math.max(video.currentTime, skip) : 0);
    for (;;) {
      const { value, done } = await reader.read();
      if (done) return source.endOfStream();
      buffer.appendBuffer(value); // the browser drops what has been played when it needs room
      await new Promise((resolve) => (buffer.onupdateend = resolve));
      while (!signal.aborted && ahead() > Math.min(AHEAD_S * video.playbackRate, MOST_AHEAD_S)) await pause(100, signal);
      signal.throwIfAborted();
    }
  }
}
