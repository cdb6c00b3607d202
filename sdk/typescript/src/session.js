// One stay on a server, from `join` to its end: the state, the login, and why it ended.

import { encode, withDefaults } from "./codec.js";
import { Credentials } from "./credentials.js";
import { Heartbeat } from "./heartbeat.js";
import { Link, PROTOCOL_VERSION } from "./link.js";
import { outcomeUnknown } from "./requests.js";
import { failure, messageOf, RequestError, SUCCESS } from "./result.js";
import { transportFor } from "./transports.js";

/** @import { Clock, Connect, EndCause } from "./link.js" */
/** @import * as json from "./proto-json.js" */
/** @import { Failure, Result } from "./result.js" */
/** @import { SecretStore } from "./secrets.js" */

/** @typedef {"disconnected" | "connecting" | "lobby" | "playing" | "resuming"} State */

/**
 * @typedef {object} CharacterOptions
 * @property {string} [class] For a new character: one of the world's starting classes.
 * @property {Record<string, number>} [appearance] For a new character: values that its race allows.
 */

/**
 * @typedef {object} LoginOptions
 * @property {string} [name] The character to play. Alone, it joins as a guest.
 * @property {string} [password] Logs in with a password, which is never stored.
 * @property {boolean} [signUp] With `password`: a free name makes a new account.
 * @property {string} [token] Logs in with a token of the game's own login service.
 * @property {string} [secret] A secret from an earlier login, which `client.secret` gives.
 * @property {boolean} [lobby] Stops in the lobby, until `play` is called.
 * @property {string} [invite] For a new account, while operators require one.
 * @property {string} [language] The player's language, such as "de" or "pt-BR".
 * @property {number} [clientVersion] The version of the game's own client. Operators can refuse old ones.
 * @property {string} [certificate] For `tls://`: a certificate in PEM form to trust in place of the system's.
 */

/** @typedef {LoginOptions & CharacterOptions} JoinOptions */

/**
 * @typedef {object} SessionContext
 * @property {Clock} clock
 * @property {SecretStore} secretStore
 * @property {Connect} [connect] Replaces the transport that the URL asks for.
 * @property {(state: State, cause?: Failure) => void} onState `cause` is set if a session that had begun has failed.
 */

/** The revision of the protocol that this library needs. */
const REVISION = 1;
const CHARACTER_OPTIONS = ["class", "appearance"];
const JOIN_OPTIONS = [
  "name",
  "password",
  "signUp",
  "token",
  "secret",
  "lobby",
  "invite",
  "language",
  "clientVersion",
  "certificate",
  ...CHARACTER_OPTIONS,
];

export class Session {
  /** @type {State} */
  state = "connecting";
  /** @readonly */
  link;
  /** @readonly */
  heartbeat;
  /**
   * The result of the first login.
   * @readonly
   */
  joined;

  #onState;
  #credentials;
  /** The most bytes in a message that the server takes. */
  #maxMessageBytes = Number.POSITIVE_INFINITY;
  /**
   * Completes the `join` or the `play` that is under way.
   * @type {((result: Result) => void) | null}
   */
  #resolveLogin = null;
  #hasCatalog = false;
  /**
   * Why the server said that it was closing the current connection.
   * @type {Failure | null}
   */
  #goodbye = null;

  /**
   * Begins to connect.
   * @param {string} url
   * @param {JoinOptions} options
   * @param {SessionContext} context
   * @throws {Error} If the URL, an option or the secret store cannot be used. Nothing has been sent then.
   */
  constructor(url, options, { clock, secretStore, connect, onState }) {
    checkOptionNames(options, JOIN_OPTIONS);
    const { certificate, ...login } = options;
    const transport = transportFor(url, certificate);
    // The link sends its Hello only once it is connected, which is too late to tell the caller of a wrong type.
    encode("Hello", login);
    if (!login.name && !login.token) throw new TypeError("join needs a name or a token");
    if (login.signUp && !login.password) throw new TypeError("signing up needs a password");
    this.#credentials = new Credentials(url, login, secretStore, () => clock.random());
    this.#onState = onState;

    this.link = new Link(url, this.#credentials.hello, { connect: connect ?? transport, clock });
    this.heartbeat = new Heartbeat(this.link, clock, () => this.state === "resuming" || this.#resolveLogin !== null);
    this.joined = this.#awaitLogin();
    this.#listen();
  }

  /**
   * The link's events, for the parts that build the view. They stop when the session ends, even in the middle of a
   * frame. A part that cannot make sense of one ends the session, since its view would stay wrong.
   * @returns {Pick<Link, "on">}
   */
  get linkEvents() {
    return {
      on: (name, listener) =>
        this.link.on(name, (...values) => {
          try {
            if (this.state !== "disconnected") listener(...values);
          } catch (error) {
            this.end(describeUnreadable(error));
          }
        }),
    };
  }

  /** Whether the server would answer a request. */
  get isConnected() {
    return this.state === "lobby" || this.state === "playing";
  }

  /**
   * Sets the token for the next resume, unless the session began without one.
   * @param {string} token
   */
  replaceToken(token) {
    if (this.#credentials.hello.token) this.link.hello.token = token;
  }

  /**
   * @param {json.ClientMessage} message
   * @throws {Error} If the server would end the connection for it. Nothing has been sent then.
   */
  send(message) {
    const { length } = encode("ClientMessage", message);
    if (length > this.#maxMessageBytes) {
      throw new RequestError("too_long", `the request has ${length} bytes, and the limit is ${this.#maxMessageBytes}`);
    }
    this.link.send(message);
  }

  /**
   * Enters the world from the lobby.
   * @param {string} name
   * @param {CharacterOptions} options
   * @returns {Promise<Result>}
   * @throws {Error} If an argument cannot be used.
   */
  play(name, options) {
    if (this.state !== "lobby" || this.#resolveLogin) {
      return Promise.resolve(failure("already_connected", "a character has been chosen already"));
    }
    checkOptionNames(options, CHARACTER_OPTIONS);
    this.send({ play: { ...options, name } });
    return this.#awaitLogin();
  }

  /**
   * Logs out, and does not connect again.
   * @param {Failure} [cause] Left out if the program asked to leave.
   */
  end(cause) {
    if (this.state === "disconnected") return;
    const isJoining = this.state === "connecting";
    this.state = "disconnected";
    this.link.close();
    this.#resolvePendingLogin(cause ?? failure("cancelled", "the client left before the login was complete"));
    // The caller of a `join` that fails has the cause as its result.
    this.#onState(this.state, isJoining ? undefined : cause);
  }

  /** @param {json.Account} account */
  handleAccount(account) {
    const { revision = 0, maxMessageBytes = Number.POSITIVE_INFINITY } = account;
    if (revision < REVISION) {
      const detail = `the server speaks revision ${revision} of the protocol, and this client needs ${REVISION}`;
      this.end(failure("server_too_old", detail));
      return;
    }
    this.#maxMessageBytes = maxMessageBytes;
    this.#credentials.storeForCharacters(account, this.link.hello.secret ?? "");
    if (this.link.hello.lobby) this.#completeLogin("lobby");
  }

  /** The player is in once a frame has left it with its own entity and the whole catalog. */
  endFrame() {
    if (this.link.me && this.#hasCatalog) this.#completeLogin("playing");
  }

  /** Fails a first login, and begins to resume after any other. */
  handleClose() {
    const goodbye = this.#goodbye;
    this.#goodbye = null;
    this.#hasCatalog = false;
    if (this.state === "connecting") {
      const cause = this.link.closeDetail ? `: ${this.link.closeDetail}` : "";
      this.end(goodbye ?? failure("connection_failed", `could not reach the server${cause}`));
    } else if (this.isConnected) {
      this.link.hello.isResuming = true;
      this.state = "resuming";
      this.#resolvePendingLogin(outcomeUnknown());
      this.#onState(this.state);
    }
  }

  /** Listens for the events that depend on no other part. The client passes on the rest, in their order. */
  #listen() {
    const { link } = this;
    link.on("catalog", ({ isLast }) => {
      if (isLast) this.#hasCatalog = true;
    });
    link.on("loginRefused", (refusal) => {
      if (this.state === "connecting") this.end(describeRefusal(refusal));
      else this.#resolvePendingLogin(describeRefusal(refusal));
    });
    link.on("goodbye", (goodbye) => {
      this.#goodbye = describeGoodbye(goodbye);
    });
    link.on("ended", (cause) => this.end(describeEnd(cause)));
  }

  /** @param {"lobby" | "playing"} state */
  #completeLogin(state) {
    if (this.state === state || this.state === "disconnected") return;
    this.state = state;
    this.#resolvePendingLogin(SUCCESS);
    this.#onState(state);
  }

  /** @returns {Promise<Result>} */
  #awaitLogin() {
    return new Promise((resolve) => {
      this.#resolveLogin = resolve;
    });
  }

  /** @param {Result} result */
  #resolvePendingLogin(result) {
    this.#resolveLogin?.(result);
    this.#resolveLogin = null;
  }
}

/**
 * @param {unknown} options
 * @param {string[]} names
 */
function checkOptionNames(options, names) {
  if (typeof options !== "object" || options === null) throw new TypeError("the options must be an object");
  const unknown = Object.keys(options).find((name) => !names.includes(name));
  if (unknown !== undefined) throw new TypeError(`there is no option "${unknown}"; there are ${names.join(", ")}`);
}

/** @param {EndCause} cause */
function describeEnd({ loginRefused, goodbye, unreadable }) {
  if (loginRefused) return describeRefusal(loginRefused);
  if (goodbye) return describeGoodbye(goodbye);
  return unreadable ? describeUnreadable(unreadable) : undefined;
}

/** @param {unknown} error */
function describeUnreadable(error) {
  return failure("malformed", `the server sent something unreadable: ${messageOf(error)}`);
}

/** @param {json.LoginRefused} refusal */
function describeRefusal(refusal) {
  const { reason, detail } = withDefaults("LoginRefused", refusal);
  return failure(reason === "old_client" ? "client_too_old" : reason, detail);
}

/** @param {json.Goodbye} goodbye */
function describeGoodbye(goodbye) {
  const { reason, detail, version } = withDefaults("Goodbye", goodbye);
  if (reason !== "version") return failure(reason, detail);
  return failure(version > PROTOCOL_VERSION ? "client_too_old" : "server_too_old", detail);
}
