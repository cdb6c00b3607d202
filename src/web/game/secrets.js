// The secrets that this browser keeps. One address may serve several worlds in turn, so each world has its own.

const key = (world, name) => `secret@${encodeURIComponent(world)}:${name.toLowerCase()}`;
const loggedOutKey = (world, name) => `logged-out:${key(world, name)}`;
/** Matches any world's key, and captures the name. A key with no world is one that Marchland 0.1.0 stored. */
const ANY_KEY = /^secret(?:@[^:]*)?:(.*)$/s;

/**
 * The secrets to log in with, in the order in which to try them for as long as the name is refused as taken.
 *
 * The first is this world's own. A guest's is made here and kept before it connects, so that no dropped connection
 * can lose it. The others are those kept for the same name with no world, or with an id that this world may have had.
 */
export function secretsOf(world, name) {
  const random = crypto.getRandomValues(new Uint8Array(16));
  localStorage[key(world, name)] ??= Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const isForName = (stored) => stored.match(ANY_KEY)?.[1] === name.toLowerCase();
  const others = localStorage[loggedOutKey(world, name)] ? [] : Object.keys(localStorage).filter(isForName).sort();
  return [...new Set([key(world, name), ...others].map((stored) => localStorage[stored]))];
}

export function keepSecret(world, name, secret) {
  localStorage[key(world, name)] = secret;
  localStorage.removeItem(loggedOutKey(world, name));
}

/** The name then needs its password at this world. Other secrets for it stay, since another world may need them. */
export function forgetSecret(world, name) {
  localStorage.removeItem(key(world, name));
  localStorage[loggedOutKey(world, name)] = true;
}
