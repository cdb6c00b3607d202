// Pages through keys that the admin API lists a page at a time.

import { button, make } from "./dom.js";

/** The most rows that the server puts in a page. */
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
    const earlier = this.#earlierKeys;
    return make(
      "div",
      { className: "row" },
      earlier.length > 0 && button("Previous page", () => this.#turn(earlier.slice(0, -1))),
      keys.length === PAGE_LENGTH && button("Next page", () => this.#turn([...earlier, keys.at(-1)])),
    );
  }

  #turn(earlierKeys) {
    this.#earlierKeys = earlierKeys;
    return this.#onTurn();
  }
}
