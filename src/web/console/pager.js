// Pages through keys that the admin API lists a page at a time.

import { button, make } from "./dom.js";

/** The most rows that the server puts in a page of records or containers. */
const PAGE_LENGTH = 100;

export class Pager {
  /** The last key of each earlier page. */
  #earlierKeys = [];
  #onTurn;

  constructor(onTurn) {
    this.#onTurn = onTurn;
  }

  /** The parameters that ask for the current page. */
  get parameters() {
    return this.#earlierKeys.length ? { after: this.#earlierKeys.at(-1) } : {};
  }

  turnToFirst() {
    return this.#turn([]);
  }

  /** The buttons that lead away from the current page, whose keys are `keys`. */
  buttons(keys) {
    return this.buttonsWithNext(keys.length === PAGE_LENGTH ? keys.at(-1) : null);
  }

  /** The buttons that lead away from the current page. The next page starts after `next`, which is null on the last. */
  buttonsWithNext(next) {
    const earlier = this.#earlierKeys;
    return make(
      "div",
      { className: "row" },
      earlier.length > 0 && button("Previous page", () => this.#turn(earlier.slice(0, -1))),
      next !== null && button("Next page", () => this.#turn([...earlier, next])),
    );
  }

  #turn(earlierKeys) {
    this.#earlierKeys = earlierKeys;
    return this.#onTurn();
  }
}
