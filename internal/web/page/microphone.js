/** An audio worklet that posts the microphone's sound as 16-bit samples at 8000 Hz, 20 ms at a time. */

const RATE = 8000;
const PACKET = RATE / 50;

/** @type {{sampleRate: number, AudioWorkletProcessor: new () => {port: MessagePort}, registerProcessor: (name: string, processor: unknown) => void}} */
const scope = Object(globalThis);

class Microphone extends scope.AudioWorkletProcessor {
  #packet = new Int16Array(PACKET);
  #filled = 0;
  #phase = 0;
  #sum = 0;
  #count = 0;

  /**
   * Each new sample is the mean of those that it stands for.
   * @param {Float32Array[][]} inputs
   */
  process([[samples = new Float32Array()]]) {
    for (const sample of samples) {
      this.#sum += sample;
      this.#count++;
      this.#phase += RATE;
      if (this.#phase < scope.sampleRate) continue;
      this.#packet[this.#filled++] = Math.max(-1, Math.min(1, this.#sum / this.#count)) * (2 ** 15 - 1);
      [this.#phase, this.#sum, this.#count] = [this.#phase - scope.sampleRate, 0, 0];
      if (this.#filled < PACKET) continue;
      this.port.postMessage(this.#packet);
      this.#filled = 0;
    }
    return true;
  }
}

scope.registerProcessor("microphone", Microphone);
