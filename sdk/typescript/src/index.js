// Marchland's client library, for browsers and Node.

export { MarchlandClient } from "./client.js";
export { Link } from "./link.js";
// The types of the protocol's messages. Those that are declared below take the place of the ones of the same name.
export * from "./messages.js";

/** @typedef {import("./arguments.js").PetOrder} PetOrder */
/** @typedef {import("./client.js").ClientOptions} ClientOptions */
/** @typedef {import("./client.js").Portion} Portion */
/** @typedef {import("./client.js").Terrain} Terrain */
/** @typedef {import("./entity.js").JsonValue} JsonValue */
/** @typedef {import("./events.js").ChatLine} ChatLine */
/** @typedef {import("./events.js").ClientEvents} ClientEvents */
/** @typedef {import("./events.js").Entity} Entity */
/** @typedef {import("./result.js").Failure} Failure */
/** @typedef {import("./result.js").Reason} Reason */
/** @typedef {import("./result.js").Result} Result */
/** @typedef {import("./secrets.js").SecretStore} SecretStore */
/** @typedef {import("./session.js").CharacterOptions} CharacterOptions */
/** @typedef {import("./session.js").JoinOptions} JoinOptions */
/** @typedef {import("./session.js").State} State */
/** @typedef {import("./vector.js").Vector} Vector */
/** @typedef {import("./view.js").Catalog} Catalog */
