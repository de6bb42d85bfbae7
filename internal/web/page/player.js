/** Keeps one camera playing with its boxes: over WebRTC where that connects, and else over the HTTP port. */

import { pause } from "./api.js";
import { element } from "./dom.js";
import { playMP4 } from "./mp4.js";
import { Overlay, TICKS_PER_SECOND } from "./overlay.js";
import { playWebRTC } from "./webrtc.js";

/**
 * @typedef {object} Connection What a transport is given.
 * @property {string} camera
 * @property {HTMLVideoElement} video
 * @property {boolean} listening Whether to play the sound too.
 * @property {(labels: import("./overlay.js").Labels) => void} onLabels
 * @property {AbortSignal} signal Aborts when the transport must let go of everything.
 */

const RETRY_MS = 1000;

/** With no new frame for this long, the picture no longer counts as live. */
const FROZEN_MS = 3000;

/** When boxes keep coming for this long without a frame, the transport is not getting video through. */
const STARVED_MS = 6000;

/** Only pictures within this much of the window play. Each costs the network, the browser and perhaps an encoder. */
const NEAR = "100% 0px";

export class Player {
  /** Whether frames are arriving. */
  playing = false;
  /** @type {"webrtc" | "mp4"} */
  transport = "webrtc";
  /** Why the last attempt failed. */
  problem = "";

  #video = element("video", { muted: true, autoplay: true, playsInline: true, disableRemotePlayback: true });
  /** Shows where the browser plays nothing unasked, as in Low Power Mode. */
  #tap = element("button", { className: "tap", hidden: true }, "▶ Tap to play");
  #overlay = new Overlay();
  #closed = new AbortController();
  /** Aborts when the picture is scrolled far away. */
  #near = new AbortController();
  #watcher;
  #running = Promise.resolve();
  #changed;
  #camera;
  #frozen = 0;
  /** When the first boxes since the last frame came. */
  #starvedSince = Infinity;
  #gotFrames = false;

  /**
   * @param {string} camera
   * @param {() => void} changed Called when `playing`, `transport` or `problem` changes.
   */
  constructor(camera, changed) {
    this.#changed = changed;
    this.#camera = camera;
    const video = this.#video;
    this.root = element("div", { className: "screen" }, video, this.#overlay.canvas, this.#tap);
    video.addEventListener("resize", () => this.root.style.setProperty("--shape", `${video.videoWidth} / ${video.videoHeight}`));
    // A phone pauses video in the background, and does not start it again.
    const resume = () => document.hidden || video.play().catch((error) => error.name === "NotAllowedError" && (this.#tap.hidden = false));
    // Firefox does not start a stream by itself until it has buffered more than a live one holds.
    video.addEventListener("loadedmetadata", resume);
    video.addEventListener("play", () => (this.#tap.hidden = true));
    this.#tap.onclick = (event) => {
      event.stopPropagation(); // a click on the picture leads to another view
      resume();
    };
    document.addEventListener("visibilitychange", resume, { signal: this.#closed.signal });
    this.#watcher = new IntersectionObserver((changes) => this.#follow(camera, changes[changes.length - 1].isIntersecting), { rootMargin: NEAR });
    this.#watcher.observe(this.root);
  }

  /** @param {boolean} listening Sound is sent only while it is wanted, so a change connects anew. */
  listen(listening) {
    this.#video.muted = !listening;
    if (!this.#near.signal.aborted) this.#follow(this.#camera, true);
  }

  close() {
    this.#watcher.disconnect();
    this.#near.abort();
    this.#closed.abort();
    this.#overlay.close();
    clearTimeout(this.#frozen);
  }

  /**
   * @param {string} camera
   * @param {boolean} near
   */
  #follow(camera, near) {
    this.#near.abort();
    if (!near) return this.#setPlaying(false);
    const { signal } = (this.#near = new AbortController());
    this.#running = this.#running.then(() => this.#run(camera, signal));
  }

  /**
   * @param {string} camera
   * @param {AbortSignal} closed
   */
  async #run(camera, closed) {
    while (!closed.aborted) {
      const failure = await this.#attempt(camera, closed);
      if (closed.aborted) return;
      // WebRTC is tried again after every other failure: the network may have changed.
      const fallBack = this.transport === "webrtc" && !this.#gotFrames;
      this.transport = fallBack ? "mp4" : "webrtc";
      if (fallBack) continue;
      this.problem = failure;
      this.#setPlaying(false);
      await pause(RETRY_MS, closed);
    }
  }

  /**
   * Plays over the current transport until that fails.
   * @param {string} camera
   * @param {AbortSignal} closed
   * @returns {Promise<string>} Why it ended.
   */
  async #attempt(camera, closed) {
    const video = this.#video;
    const attempt = new AbortController();
    const stop = () => attempt.abort();
    closed.addEventListener("abort", stop, { signal: attempt.signal });
    this.#gotFrames = false;
    this.#starvedSince = Infinity;

    /** @type {VideoFrameRequestCallback} */
    const onFrame = (_, frame) => {
      callback = video.requestVideoFrameCallback(onFrame);
      this.#overlay.show(frame.rtpTimestamp ?? Math.round(frame.mediaTime * TICKS_PER_SECOND));
      this.#gotFrames = true;
      this.#starvedSince = Infinity;
      this.problem = "";
      if (!this.playing) this.#setPlaying(true);
      clearTimeout(this.#frozen);
      this.#frozen = setTimeout(() => this.#setPlaying(false), FROZEN_MS);
    };
    let callback = video.requestVideoFrameCallback(onFrame);

    /** @type {Connection["onLabels"]} */
    const onLabels = (labels) => {
      this.#overlay.add(labels);
      const now = performance.now();
      this.#starvedSince = document.hidden || !this.#tap.hidden ? Infinity : Math.min(this.#starvedSince, now);
      if (now - this.#starvedSince > STARVED_MS) stop();
    };

    try {
      const play = this.transport === "webrtc" ? playWebRTC : playMP4;
      return await play({ camera, video, listening: !video.muted, onLabels, signal: attempt.signal });
    } catch (error) {
      return error instanceof Error ? error.message : String(error);
    } finally {
      stop();
      this.#overlay.reset();
      video.cancelVideoFrameCallback(callback);
    }
  }

  /** @param {boolean} playing */
  #setPlaying(playing) {
    this.playing = playing;
    this.#changed();
  }
}
