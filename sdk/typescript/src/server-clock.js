// Estimates the world's clock, and the time on it that can safely be shown.

const MAX_SAMPLES = 50;
/** One very late frame holds the playback back by no more than this. */
const MAX_JITTER_MS = 400;

export class ServerClock {
  /**
   * The local time of arrival minus the server's time, for each recent message.
   * @type {number[]}
   */
  #samples = [];
  #least = 0;
  #greatest = 0;

  /**
   * @param {number} serverMs The time on the world's clock at which a message was sent.
   * @param {number} nowMs The local time at which it arrived.
   */
  addSample(serverMs, nowMs) {
    this.#samples.push(nowMs - serverMs);
    if (this.#samples.length > MAX_SAMPLES) this.#samples.shift();
    this.#least = Math.min(...this.#samples);
    this.#greatest = Math.max(...this.#samples);
  }

  /** Drops all samples, since another connection may have another delay or another server. */
  reset() {
    this.#samples = [];
  }

  /**
   * The world's clock, or 0 if the server has not told it.
   * @param {number} nowMs
   */
  clockMs(nowMs) {
    return this.#samples.length > 0 ? nowMs - this.#least : 0;
  }

  /**
   * The time on the world's clock up to which everything has normally arrived.
   * @param {number} nowMs
   */
  playbackMs(nowMs) {
    return nowMs - Math.min(this.#greatest, this.#least + MAX_JITTER_MS);
  }
}
