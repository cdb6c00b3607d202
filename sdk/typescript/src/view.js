// What the server's notices have said, and the events for its changes.

import { withDefaults } from "./codec.js";
import { Terrain } from "./terrain.js";

/** @import { Raise } from "./events.js" */
/** @import { Link } from "./link.js" */
/** @import * as messages from "./messages.js" */
/** @import * as json from "./proto-json.js" */

/**
 * All the world's items, abilities and effects, by id.
 * @typedef {Pick<messages.Catalog, "items" | "abilities" | "effects">} Catalog
 */

/** @returns {Catalog} */
const emptyCatalog = () => ({ items: {}, abilities: {}, effects: {} });

/**
 * The link keeps notices as ProtoJSON, and drops them with the connection. The view has them with every field present,
 * and stands as it was while the client resumes. `channels` and `cooldowns` have one form, so they are the link's own.
 */
export class View {
  account = withDefaults("Account");
  world = withDefaults("Entered");
  map = withDefaults("Map");
  instance = "";
  bag = withDefaults("Bag");
  sheet = withDefaults("Sheet");
  party = withDefaults("Party");
  trade = withDefaults("Trading");
  dialogue = withDefaults("Dialogue");
  /** @type {Map<string, messages.Window>} */
  windows = new Map();
  /** @type {Map<string, boolean>} */
  channels = new Map();
  /**
   * When each cooldown group is ready, on the world's clock.
   * @type {Map<string, number>}
   */
  cooldowns = new Map();
  catalog = emptyCatalog();
  terrain = new Terrain();

  #raise;
  #partialCatalog = emptyCatalog();

  /** @param {Raise} raise */
  constructor(raise) {
    this.#raise = raise;
  }

  /**
   * Listens for the notices whose effect no other part reads.
   * @param {Pick<Link, "on">} link
   * @param {Pick<Link, "channels" | "cooldowns">} linkState
   */
  listen(link, linkState) {
    link.on("accepted", () => this.#clearOptionalParts());
    link.on("reloaded", (map) => this.#setMap(withDefaults("Map", map)));
    link.on("bag", (bag) => this.#set("bag", withDefaults("Bag", bag)));
    link.on("sheet", (sheet) => this.#set("sheet", withDefaults("Sheet", sheet)));
    link.on("party", (party) => this.#set("party", withDefaults("Party", party)));
    link.on("trading", (trading) => this.#set("trade", withDefaults("Trading", trading)));
    link.on("dialogue", (dialogue) => this.#set("dialogue", withDefaults("Dialogue", dialogue)));
    link.on("instance", (key) => this.#set("instance", key));
    link.on("channels", () => this.#set("channels", linkState.channels));
    link.on("cooldowns", () => this.#set("cooldowns", linkState.cooldowns));
    link.on("window", (window) => this.#setWindow(withDefaults("Window", window)));
    link.on("catalog", (part) => this.#addToCatalog(withDefaults("Catalog", part)));
    link.on("terrain", (change) => this.#changeTerrain(withDefaults("Terrain", change)));
    link.on("chat", (chat) => this.#raise("chatReceived", { ...withDefaults("Chat", chat), entity: null }));
    link.on("onScreen", (text) => this.#raise("announced", text));
    link.on("invited", (name) => this.#raise("invited", name));
  }

  /** @param {json.Account} account */
  setAccount(account) {
    this.#set("account", withDefaults("Account", account));
  }

  /** @param {json.Entered} entered */
  enter(entered) {
    this.world = withDefaults("Entered", entered);
    this.#setMap(withDefaults("Map", entered.map));
  }

  /** @param {json.Map | undefined} map */
  teleport(map) {
    this.#setMap(withDefaults("Map", map));
    this.#raise("teleported");
  }

  /** Empties everything, and raises an event for each part that held something. */
  clear() {
    this.#clearOptionalParts();
    this.#empty("account", withDefaults("Account"));
    this.#empty("bag", withDefaults("Bag"));
    this.#empty("sheet", withDefaults("Sheet"));
    this.#empty("catalog", emptyCatalog());
    this.#changeTerrain(withDefaults("Terrain", { isReset: true }));
    this.world = withDefaults("Entered");
    this.map = withDefaults("Map");
  }

  /** Empties the parts that the server sends on entering only if they hold something. */
  #clearOptionalParts() {
    this.#empty("trade", withDefaults("Trading"));
    this.#empty("party", withDefaults("Party"));
    this.#empty("dialogue", withDefaults("Dialogue"));
    this.#empty("instance", "");
    if (this.cooldowns.size > 0) this.#set("cooldowns", new Map());
    if (this.channels.size > 0) this.#set("channels", new Map());
    for (const name of this.windows.keys()) this.#setWindow(withDefaults("Window", { name }));
  }

  /**
   * @template {"account" | "bag" | "sheet" | "party" | "trade" | "dialogue" | "instance" | "channels" | "cooldowns"
   *   | "catalog"} Part
   * @param {Part} part
   * @param {View[Part]} value
   */
  #set(part, value) {
    /** @type {View} */ (this)[part] = value;
    /** @type {`${Part}Changed`} */
    const name = `${part}Changed`;
    /** @type {(name: `${Part}Changed`) => void} */ (this.#raise)(name);
  }

  /**
   * @template {"account" | "bag" | "sheet" | "party" | "trade" | "dialogue" | "instance" | "catalog"} Part
   * @param {Part} part
   * @param {View[Part]} empty
   */
  #empty(part, empty) {
    if (JSON.stringify(this[part]) !== JSON.stringify(empty)) this.#set(part, empty);
  }

  /** @param {messages.Map} map */
  #setMap(map) {
    this.map = map;
    this.world.map = map;
    this.terrain.setMap(map);
  }

  /** @param {messages.Window} window */
  #setWindow(window) {
    if (window.isOpen) {
      this.windows.set(window.name, window);
      this.#raise("windowChanged", window);
    } else if (this.windows.delete(window.name)) {
      this.#raise("windowClosed", window.name);
    }
  }

  /** @param {messages.Catalog} part */
  #addToCatalog({ part, isLast, items, abilities, effects }) {
    const earlier = part === 0 ? emptyCatalog() : this.#partialCatalog;
    this.#partialCatalog = {
      items: { ...earlier.items, ...items },
      abilities: { ...earlier.abilities, ...abilities },
      effects: { ...earlier.effects, ...effects },
    };
    if (isLast) this.#set("catalog", this.#partialCatalog);
  }

  /** @param {messages.Terrain} change */
  #changeTerrain(change) {
    for (const tile of this.terrain.apply(change)) this.#raise("tileRemoved", tile);
    for (const tile of change.added) this.#raise("tileAdded", tile);
  }
}
