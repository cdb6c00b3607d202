// Where guests' secrets are kept.

/**
 * Keeps guests' secrets. A `Map` is one. A method that fails must throw.
 * @typedef {object} SecretStore
 * @property {(key: string) => string | null | undefined} get Gives null or undefined only if there is no entry.
 * @property {(key: string, secret: string) => unknown} set
 */

const STORAGE_PREFIX = "marchland:";

/**
 * Shared by all the clients of a program that has no local storage.
 * @type {Map<string, string>}
 */
const memory = new Map();

/**
 * A page's local storage. In Node or in a worker, it is the program's memory.
 * @returns {SecretStore}
 */
export function defaultSecretStore() {
  if (typeof document === "undefined") return memory;
  return {
    get: (key) => localStorage.getItem(STORAGE_PREFIX + key),
    set: (key, secret) => localStorage.setItem(STORAGE_PREFIX + key, secret),
  };
}
