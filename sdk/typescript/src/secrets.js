// Where guests' secrets are kept.

/**
 * Keeps guests' secrets. A `Map` is one.
 * @typedef {object} SecretStore
 * @property {(key: string) => string | null | undefined} get
 * @property {(key: string, secret: string) => unknown} set
 * @property {(key: string) => unknown} delete
 */

const STORAGE_PREFIX = "marchland:";
const SECRET_BYTES = 16;

/**
 * Shared by all the clients of a program that has no local storage.
 * @type {Map<string, string>}
 */
const memory = new Map();

/**
 * A page's local storage. In Node, in a worker, or in a page that may not use storage, it is the program's memory.
 * @returns {SecretStore}
 */
export function defaultSecretStore() {
  const storage = pageStorage();
  if (!storage) return memory;
  return {
    get: (key) => storage.getItem(STORAGE_PREFIX + key),
    set: (key, secret) => storage.setItem(STORAGE_PREFIX + key, secret),
    delete: (key) => storage.removeItem(STORAGE_PREFIX + key),
  };
}

function pageStorage() {
  try {
    return typeof document === "undefined" ? null : localStorage;
  } catch {
    return null;
  }
}

/** The place in a store for the secret of one name at one server. */
export class GuestSecret {
  #store;
  #key;

  /**
   * @param {SecretStore} store
   * @param {string} url
   * @param {string} name
   */
  constructor(store, url, name) {
    this.#store = store;
    this.#key = `${url} ${name.toLowerCase()}`;
  }

  /** A new secret is stored before it is used, so that no dropped connection can lose the guest. */
  loadOrCreate() {
    const stored = this.#store.get(this.#key);
    if (stored) return stored;
    const random = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
    const secret = Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
    this.save(secret);
    return secret;
  }

  /** @param {string} secret */
  save(secret) {
    this.#store.set(this.#key, secret);
  }

  /**
   * Removes a secret. Any other stays, since it may be a guest's in another world that this address has served.
   * @param {string} secret
   */
  forget(secret) {
    if (this.#store.get(this.#key) === secret) this.#store.delete(this.#key);
  }
}
