// Pings the server, and gives up a connection that has gone silent or a login that never ends.

/** @import { Clock, Link } from "./link.js" */

const PING_INTERVAL_MS = 2000;
const PINGS_PER_IDLE_TIMEOUT = 3;
const SILENCE_LIMIT_MS = 10_000;
const LOGIN_LIMIT_MS = 60_000;
const MAX_UNANSWERED_PINGS = 64;

/**
 * Its timeouts add up the timer's intervals, and do not read the clock. So the time for which a hidden tab or a busy
 * program did not run, and could not hear the server, is not held against the connection.
 */
export class Heartbeat {
  /** The time that the last ping took. */
  roundTripMs = 0;
  #link;
  #clock;
  #isLoggingIn;
  #intervalMs = PING_INTERVAL_MS;
  #cancelTimer = () => {};
  #isOpen = false;
  #isAwaitingServer = false;
  #silenceMs = 0;
  #loginMs = 0;
  #lastNonce = 0;
  /**
   * When each unanswered ping was sent, by its nonce.
   * @type {Map<number, number>}
   */
  #sentMs = new Map();

  /**
   * @param {Link} link It must have just begun to connect.
   * @param {Clock} clock
   * @param {() => boolean} isLoggingIn
   */
  constructor(link, clock, isLoggingIn) {
    this.#link = link;
    this.#clock = clock;
    this.#isLoggingIn = isLoggingIn;
    link.on("connecting", () => this.#start());
    link.on("opened", () => {
      this.#isOpen = true;
    });
    link.on("closed", () => this.#cancelTimer());
    link.on("ended", () => this.#cancelTimer());
    link.on("frame", () => {
      this.#isAwaitingServer = false;
      this.#silenceMs = 0;
    });
    link.on("entered", ({ idleTimeoutS = Number.POSITIVE_INFINITY }) => {
      this.#intervalMs = Math.min(PING_INTERVAL_MS, (idleTimeoutS * 1000) / PINGS_PER_IDLE_TIMEOUT);
      this.#ping();
    });
    link.on("pong", ({ nonce }) => this.#handlePong(Number(nonce)));
    this.#start();
  }

  /** Whether the server is working on a `Hello` or a `Play`. It reads no pings meanwhile. */
  get #isLoginUnanswered() {
    return this.#isOpen && this.#isLoggingIn() && !this.#link.world;
  }

  #start() {
    this.#isOpen = false;
    this.#isAwaitingServer = true;
    this.#silenceMs = 0;
    this.#loginMs = 0;
    this.#sentMs.clear();
    this.#setTimer();
  }

  #setTimer() {
    this.#cancelTimer();
    if (!this.#link.isOver) this.#cancelTimer = this.#clock.after(this.#intervalMs, () => this.#handleTimer());
  }

  #handleTimer() {
    if (this.#isLoginUnanswered) this.#silenceMs = 0;
    else if (this.#isAwaitingServer) this.#silenceMs += this.#intervalMs;
    this.#loginMs = this.#isLoggingIn() ? this.#loginMs + this.#intervalMs : 0;
    if (this.#silenceMs >= SILENCE_LIMIT_MS) this.#link.reconnect(`no answer in ${SILENCE_LIMIT_MS / 1000} s`);
    else if (this.#loginMs >= LOGIN_LIMIT_MS) this.#link.reconnect(`the login took ${LOGIN_LIMIT_MS / 1000} s`);
    else this.#ping();
  }

  #ping() {
    this.#lastNonce++;
    this.#sentMs.set(this.#lastNonce, this.#clock.now());
    this.#sentMs.delete(this.#lastNonce - MAX_UNANSWERED_PINGS);
    this.#isAwaitingServer = true;
    this.#link.send({ ping: this.#lastNonce });
    this.#setTimer();
  }

  /** @param {number} nonce */
  #handlePong(nonce) {
    const sentMs = this.#sentMs.get(nonce);
    this.#sentMs.delete(nonce);
    if (sentMs !== undefined) this.roundTripMs = this.#clock.now() - sentMs;
  }
}
