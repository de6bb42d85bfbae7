/** The alarm. A browser allows sound only after a click or a key, so a button shows until there has been one. */

import { part } from "./dom.js";

const audio = new AudioContext();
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

export function offerSound() {
  audio.onstatechange = () => (part("#sound").hidden = audio.state === "running");
  part("#sound").hidden = audio.state === "running";
  for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => audio.resume());
}
