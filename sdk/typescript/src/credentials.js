// What a session logs in with, and the stored secret of a guest.

import { messageOf, RequestError } from "./result.js";

/** @import * as json from "./proto-json.js" */
/** @import { SecretStore } from "./secrets.js" */

const SECRET_BYTES = 16;
const MAX_CLIENT_ID = 2 ** 31 - 1;

/** It never replaces or removes an entry of the store, since another world on the same host may depend on it. */
export class Credentials {
  /**
   * The first `Hello`. The link keeps its own copy up to date for a resume.
   * @readonly
   * @type {json.Hello}
   */
  hello;
  #store;
  #host;
  #usesStore;

  /**
   * @param {string} url
   * @param {json.Hello} login
   * @param {SecretStore} store
   * @param {() => number} random From 0 up to 1.
   * @throws {RequestError} If a guest's secret cannot be read or stored.
   */
  constructor(url, login, store, random) {
    this.#store = store;
    this.#host = new URL(url).hostname;
    this.#usesStore = !login.password && !login.token && !login.secret;
    this.hello = {
      ...login,
      secret: this.#usesStore ? this.#loadOrCreate(login.name ?? "") : (login.secret ?? ""),
      clientId: String(1 + Math.floor(random() * MAX_CLIENT_ID)),
      wantsCatalog: true,
      wantsTerrain: true,
      wantsTicks: true,
    };
  }

  /**
   * Stores a guest's secret under each of its characters' names, so that it can join as any of them.
   * @param {json.Account} account
   * @param {string} secret
   */
  storeForCharacters({ kind, characters = [] }, secret) {
    if (!this.#usesStore || kind !== "KIND_GUEST") return;
    for (const { name = "" } of characters) {
      try {
        if (this.#read(name) === null) this.#store.set(this.#keyOf(name), secret);
      } catch {
        // The guest can still log in under the name that it joined with, and the next `Account` tries again.
      }
    }
  }

  /**
   * A new secret is stored before it is used, so that no dropped connection can lose the guest.
   * @param {string} name
   */
  #loadOrCreate(name) {
    try {
      const stored = this.#read(name);
      if (stored !== null) return stored;
      const secret = randomSecret();
      this.#store.set(this.#keyOf(name), secret);
      return secret;
    } catch (error) {
      throw new RequestError("secret_store_failed", `could not read or store the guest's secret: ${messageOf(error)}`);
    }
  }

  /**
   * Gives null if there is no entry, and throws if there is one that cannot be read.
   * @param {string} name
   */
  #read(name) {
    const stored = this.#store.get(this.#keyOf(name));
    if (stored === null || stored === undefined) return null;
    if (typeof stored !== "string" || stored === "") throw new TypeError("the store's entry is empty or is not text");
    return stored;
  }

  /** @param {string} name */
  #keyOf(name) {
    return `${this.#host}/${name}`.toLowerCase();
  }
}

function randomSecret() {
  const bytes = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
