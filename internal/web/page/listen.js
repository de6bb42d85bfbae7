/** Plays the fallback's sound, which comes beside its video, in step with the picture. */

import { TICKS_PER_SECOND } from "./overlay.js";

/** Sound may drift this far from the picture, in seconds, before it is put right. */
const SLACK_S = 0.05;

/** Sound that is due later than this belongs to a part that the video is about to jump to. */
const FARTHEST_S = 2;

/**
 * @param {HTMLVideoElement} video
 * @param {AbortSignal} signal
 * @returns {(sound: {ticks: number, rate: number, samples: string}) => void}
 */
export function soundBeside(video, signal) {
  const context = new AudioContext();
  signal.addEventListener("abort", () => context.close());
  let playsUntil = 0;
  return ({ ticks, rate, samples }) => {
    const wait = (ticks / TICKS_PER_SECOND - video.currentTime) / video.playbackRate - (context.outputLatency ?? 0);
    if (video.paused || wait < -SLACK_S || wait > FARTHEST_S) return;
    const numbers = new Int16Array(Uint8Array.from(atob(samples), (letter) => letter.charCodeAt(0)).buffer);
    const buffer = context.createBuffer(1, numbers.length, rate);
    buffer.getChannelData(0).set(Float32Array.from(numbers, (n) => n / 2 ** 15));
    const due = context.currentTime + Math.max(wait, 0);
    const start = Math.abs(due - playsUntil) < SLACK_S ? playsUntil : due;
    const source = new AudioBufferSourceNode(context, { buffer, playbackRate: video.playbackRate });
    source.connect(context.destination);
    source.start(start);
    playsUntil = start + buffer.duration / video.playbackRate;
  };
}
