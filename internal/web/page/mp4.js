/** The fallback: fragmented MP4 and boxes over the HTTP port. */

import { cameraPath } from "./api.js";
import { soundBeside } from "./listen.js";
import { receive } from "./messages.js";

/** Behind by more than this, in seconds, the video plays a little faster. */
const HURRY_S = 0.35;

/** Behind by more than this, it jumps. */
const JUMP_S = 1.5;

/** @returns {MediaSource | undefined} A new one, if the browser can play H.264 from it. */
export function mediaSource() {
  /** @type {typeof MediaSource | undefined} iPhones have only the managed kind. */
  const Source = globalThis.MediaSource ?? Reflect.get(globalThis, "ManagedMediaSource");
  return Source?.isTypeSupported('video/mp4; codecs="avc1.42e01f"') ? new Source() : undefined;
}

/**
 * @param {import("./player.js").Connection} connection
 * @returns {Promise<string>} Why it ended.
 */
export function playMP4({ camera, video, listening, onLabels, signal }) {
  const source = mediaSource();
  if (!source) return Promise.resolve("This browser cannot play H.264 video.");
  video.srcObject = null;
  video.src = URL.createObjectURL(source);

  return new Promise((resolve) => {
    signal.addEventListener("abort", () => resolve("No video is getting through. Trying again…"));
    video.addEventListener("error", () => resolve("The video could not be decoded. Trying again…"), { signal });
    source.addEventListener("sourceopen", () => connect(source), { once: true, signal });

    /** @param {MediaSource} source */
    function connect(source) {
      URL.revokeObjectURL(video.src);
      const feeder = new Feeder(source, video, (error) => resolve(String(error)));
      const hear = listening ? soundBeside(video, signal) : undefined;
      /** @param {string | ArrayBuffer} data */
      const take = (data) => {
        if (typeof data !== "string") return feeder.add(data);
        const message = JSON.parse(data);
        if (message.type === "sound") return hear?.(message);
        return message.type === "format" ? feeder.add(message.mime) : onLabels(message);
      };
      receive(`${cameraPath(camera)}/mp4`, listening, take, signal).then(resolve);
    }
  });
}

/** Appends segments one at a time, and keeps the video near the newest. */
class Feeder {
  #source;
  #video;
  #failed;
  /** @type {SourceBuffer | undefined} */
  #buffer;
  /** @type {(ArrayBuffer | string)[]} */
  #queue = [];

  /**
   * @param {MediaSource} source
   * @param {HTMLVideoElement} video
   * @param {(error: unknown) => void} failed
   */
  constructor(source, video, failed) {
    this.#source = source;
    this.#video = video;
    this.#failed = failed;
  }

  /** @param {ArrayBuffer | string} item A segment, or the MIME type of those that follow. */
  add(item) {
    this.#queue.push(item);
    this.#feed();
  }

  #feed() {
    try {
      while (this.#queue.length > 0 && !this.#buffer?.updating) this.#append(this.#queue.splice(0, 1)[0]);
    } catch (error) {
      this.#failed(error);
    }
  }

  /** @param {ArrayBuffer | string} item */
  #append(item) {
    if (typeof item !== "string") {
      this.#buffer?.appendBuffer(item); // the browser drops what has been played when it needs room
    } else if (this.#buffer) {
      this.#buffer.changeType(item);
    } else {
      this.#buffer = this.#source.addSourceBuffer(item);
      this.#buffer.onupdateend = () => {
        this.#keepUp();
        this.#feed();
      };
    }
  }

  #keepUp() {
    const video = this.#video;
    const last = video.buffered.length - 1;
    if (last < 0 || video.seeking) return;
    const [start, end] = [video.buffered.start(last), video.buffered.end(last)];
    const behind = end - video.currentTime;
    if (video.currentTime < start || behind > JUMP_S) video.currentTime = Math.max(start, end - HURRY_S / 2);
    video.playbackRate = behind > HURRY_S ? 1.15 : 1;
  }
}
