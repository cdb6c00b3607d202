// One direction of a bad connection, on virtual time.

import { seededRandom } from "./virtual-clock.js";

export const FRAME_MS = 1000 / 60;

/** Returns a function that runs each callback after a delay, with jitter, and in order. */
export function badLine(clock, { delayMs = 150, jitterMs = 30, seed = 1 } = {}) {
  const random = seededRandom(seed);
  let lastMs = 0;
  return (deliver) => {
    lastMs = Math.max(lastMs + 0.001, clock.now() + delayMs + (2 * random() - 1) * jitterMs);
    clock.after(lastMs - clock.now(), deliver);
  };
}

/** Calls a function again and again. */
export function every(clock, intervalMs, callback) {
  clock.after(intervalMs, () => {
    every(clock, intervalMs, callback);
    callback();
  });
}
