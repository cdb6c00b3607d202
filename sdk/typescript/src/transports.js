// The binary protocol over a WebSocket, and in Node over TCP, each with or without TLS.

import { decode, encode } from "./codec.js";
import { checkMessageLength, MessageSplitter, withLength } from "./framing.js";
import { connectWebSocket } from "./link.js";

/** @import { Connect, Transport, TransportHandlers, WebSocketFormat } from "./link.js" */

/**
 * What this file uses of Node's `net.Socket`.
 * @typedef {object} NodeSocket
 * @property {((event: "connect" | "secureConnect" | "close", listener: () => void) => void)
 *   & ((event: "data", listener: (chunk: Uint8Array) => void) => void)
 *   & ((event: "error", listener: (error: Error & { code?: string }) => void) => void)} on
 * @property {(isOn: boolean) => void} setNoDelay
 * @property {(bytes: Uint8Array) => void} write
 * @property {() => void} end
 * @property {() => void} destroy
 * @property {(waitMs: number, listener: () => void) => void} setTimeout
 */

/**
 * What this file uses of Node's `net` and `tls`.
 * @typedef {object} NodeModule
 * @property {(options: { host: string, port: number, servername?: string, ca?: string }) => NodeSocket} connect
 * @property {(host: string) => number} isIP
 */

/** @typedef {{ getBuiltinModule?: (name: string) => NodeModule }} NodeProcess */

/** How long a closing socket waits for the server to close its side. */
const CLOSE_TIMEOUT_MS = 2000;

// Node's modules are looked up and not imported, so that browsers and their bundlers never meet them.
const { getBuiltinModule } = /** @type {{ process?: NodeProcess }} */ (globalThis).process ?? {};

/** @type {WebSocketFormat} */
const BINARY_FORMAT = {
  subprotocol: "marchland.v1",
  encode: (message) => encode("ClientMessage", message),
  decode(data) {
    if (typeof data === "string") throw new TypeError("a message is text, not binary");
    checkMessageLength(data.byteLength);
    return decode("ServerFrame", new Uint8Array(data));
  },
};

/**
 * Chooses the transport for a URL.
 * @param {string} url
 * @param {string} [certificate] In PEM form, to trust in place of the system's.
 * @returns {Connect}
 * @throws {TypeError} If the URL or the certificate cannot be used here.
 */
export function transportFor(url, certificate) {
  const address = URL.canParse(url) ? new URL(url) : null;
  if (!address?.hostname || !["ws:", "wss:", "tcp:", "tls:"].includes(address.protocol)) {
    throw new TypeError("the URL must be like ws://host:8080/ws, wss://host/ws, tcp://host:7777 or tls://host:7777");
  }
  if (certificate && !String(certificate).includes("-----BEGIN CERTIFICATE-----")) {
    throw new TypeError("certificate must be the text of a certificate in PEM form");
  }
  if (address.protocol.startsWith("ws")) {
    if (certificate && getBuiltinModule && address.protocol === "wss:") {
      throw new TypeError("wss:// takes no certificate in Node: use tls://, or name its file in NODE_EXTRA_CA_CERTS");
    }
    return (_, handlers) => connectWebSocket(url, handlers, BINARY_FORMAT);
  }
  if (!getBuiltinModule) throw new TypeError(`${address.protocol}// needs Node; in a browser, use ws:// or wss://`);
  if (!address.port) throw new TypeError(`the URL needs a port, like ${address.protocol}//${address.hostname}:7777`);

  const net = getBuiltinModule("node:net");
  // An IPv6 address has brackets in a URL, and none in a socket's options.
  const host = address.hostname.replace(/^\[|\]$/g, "");
  const port = Number(address.port);
  if (address.protocol === "tcp:") return (_, handlers) => overSocket(net.connect({ host, port }), "connect", handlers);
  const tls = getBuiltinModule("node:tls");
  const options = { host, port, servername: net.isIP(host) ? undefined : host, ca: certificate || undefined };
  return (_, handlers) => overSocket(tls.connect(options), "secureConnect", handlers);
}

/**
 * @param {NodeSocket} socket
 * @param {"connect" | "secureConnect"} openEvent
 * @param {TransportHandlers} handlers
 * @returns {Transport}
 */
function overSocket(socket, openEvent, handlers) {
  const splitter = new MessageSplitter();
  let isOpen = false;
  let detail = "";
  socket.setNoDelay(true);
  socket.on(openEvent, () => {
    isOpen = true;
    handlers.onOpen();
  });
  socket.on("data", (chunk) => {
    if (!isOpen) return;
    try {
      for (const message of splitter.split(chunk)) handlers.onFrame(decode("ServerFrame", message));
    } catch (error) {
      handlers.onUnreadable(error);
    }
  });
  socket.on("error", (error) => {
    detail = error.message || (error.code ?? "");
  });
  socket.on("close", () => {
    isOpen = false;
    handlers.onClose(detail);
  });
  return {
    send(message) {
      if (isOpen) socket.write(withLength(encode("ClientMessage", message)));
    },
    close() {
      if (!isOpen) return socket.destroy();
      isOpen = false;
      // Destroying it at once would reset the connection, and the server might never read `logOut`.
      socket.end();
      socket.setTimeout(CLOSE_TIMEOUT_MS, () => socket.destroy());
    },
  };
}
