/** The alarm. A browser allows sound only after a click or a key, so a button shows until there has been one. */

import { part } from "./dom.js";

// Safari would otherwise treat the alarm as a web page's sound, which an iPhone or iPad on silent does not play.
if ("audioSession" in navigator) Object.assign(/** @type {object} */ (navigator.audioSession), { type: "playback" });

const audio = new AudioContext();
/** @type {Promise<WakeLockSentinel | undefined> | undefined} */
let wakeLock;
/** @type {AudioBufferSourceNode | undefined} */
let alarm;

/**
 * @param {number[]} pitches In hertz, a fifth of a second each. 0 is a rest.
 * @param {boolean} loop
 * @returns {AudioBufferSourceNode}
 */
function play(pitches, loop) {
  const length = Math.round(audio.sampleRate / 5);
  const buffer = audio.createBuffer(1, length * pitches.length, audio.sampleRate);
  buffer.getChannelData(0).forEach((_, i, samples) => {
    const swell = Math.min(1, 4 * Math.sin((Math.PI * (i % length)) / length));
    samples[i] = 0.6 * swell * Math.sin((2 * Math.PI * pitches[Math.floor(i / length)] * i) / audio.sampleRate);
  });
  const source = new AudioBufferSourceNode(audio, { buffer, loop });
  source.connect(audio.destination);
  source.start();
  return source;
}

/**
 * The sound loops by itself, since a tab in the background may get a timer only once a minute.
 * @param {boolean} on
 */
export function soundAlarm(on) {
  if (on) {
    alarm ??= play([880, 660, 880, 660, 880, 0, 0, 0, 0, 0], true);
  } else {
    alarm?.stop();
    alarm = undefined;
  }
}

/** @param {number} pitch In hertz. */
export const beep = (pitch) => play([pitch], false);

/** Keeps the screen on, since a tablet that sleeps runs no page. The browser lets go whenever the page is hidden, and may refuse. */
function stayAwake() {
  if (document.hidden || wakeLock || !navigator.wakeLock) return;
  const lost = () => (wakeLock = undefined);
  wakeLock = navigator.wakeLock.request("screen").then((lock) => Object.assign(lock, { onrelease: lost }), lost);
}

export function offerSound() {
  audio.onstatechange = () => (part("#sound").hidden = audio.state === "running");
  part("#sound").hidden = audio.state === "running";
  // Coming back into view also ends an interruption, such as a phone call's.
  for (const moment of ["click", "keydown", "visibilitychange"]) {
    document.addEventListener(moment, () => {
      audio.resume();
      stayAwake();
    });
  }
  stayAwake();
}
