// Time that passes only when a test says so, and chance that repeats.

/** Gives the same numbers from 0 up to 1 for the same seed. */
export function seededRandom(seed) {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

export class VirtualClock {
  random = seededRandom(1);
  #nowMs = 1000;
  #timers = new Set();

  get timerCount() {
    return this.#timers.size;
  }

  now() {
    return this.#nowMs;
  }

  after(waitMs, callback) {
    const timer = { dueMs: this.#nowMs + waitMs, callback };
    this.#timers.add(timer);
    return () => this.#timers.delete(timer);
  }

  /** Lets time pass, and runs the timers that fall due. */
  advance(ms) {
    const endMs = this.#nowMs + ms;
    for (let timer = this.#earliest(); timer?.dueMs <= endMs; timer = this.#earliest()) {
      this.#timers.delete(timer);
      this.#nowMs = Math.max(this.#nowMs, timer.dueMs);
      timer.callback();
    }
    this.#nowMs = endMs;
  }

  /** Lets time pass with no timer running, as in a hidden tab. */
  freeze(ms) {
    this.#nowMs += ms;
  }

  #earliest() {
    return [...this.#timers].sort((a, b) => a.dueMs - b.dueMs)[0];
  }
}
