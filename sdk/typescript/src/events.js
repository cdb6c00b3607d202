// The client's events.

/** @import { Entity as MutableEntity, JsonValue } from "./entity.js" */
/** @import { Animation, Chat, Hit, Swing, TerrainTile, Window } from "./messages.js" */
/** @import { Failure } from "./result.js" */
/** @import { State } from "./session.js" */

/** @typedef {Readonly<MutableEntity>} Entity */

/**
 * A line of chat. `entity` is the speaker on the say channel, and otherwise null.
 * @typedef {Chat & { entity: Entity | null }} ChatLine
 */

/**
 * The name of each event, with the arguments of its listeners.
 * @typedef {object} ClientEvents
 * @property {[state: State]} stateChanged The state has changed.
 * @property {[result: Failure]} disconnected The session has ended for good, other than by `leave`.
 * @property {[entity: Entity]} entityEntered An entity has come into view.
 * @property {[entity: Entity]} entityLeft An entity has left the view.
 * @property {[entity: Entity]} entityUpdated Anything but an entity's position has changed.
 * @property {[entity: Entity, name: string, value: JsonValue]} propertyChanged The value is null if it was removed.
 * @property {[entity: Entity, swing: Swing]} entitySwung An entity has begun an action.
 * @property {[entity: Entity, hit: Hit]} entityHit An entity has been hit, missed or healed.
 * @property {[entity: Entity]} entityInterrupted An entity's cast has ended without landing.
 * @property {[entity: Entity, animation: Animation]} entityAnimated An entity has played an animation.
 * @property {[line: ChatLine]} chatReceived Someone has spoken.
 * @property {[text: string]} announced There is text to show prominently.
 * @property {[name: string]} invited The player of this name invites this one to a party.
 * @property {[name: string, value: JsonValue]} customReceived A script has sent a message.
 * @property {[result: Failure]} refused Something has failed that no request was waiting for.
 * @property {[]} accountChanged `account` has changed.
 * @property {[]} bagChanged `bag` has changed.
 * @property {[]} sheetChanged `sheet` has changed.
 * @property {[]} partyChanged `party` has changed.
 * @property {[]} tradeChanged `trade` has changed.
 * @property {[]} dialogueChanged `dialogue` has changed.
 * @property {[]} cooldownsChanged A cooldown has started.
 * @property {[]} channelsChanged `channels` has changed.
 * @property {[]} instanceChanged `instance` has changed.
 * @property {[]} catalogChanged `catalog` has changed.
 * @property {[]} tradeCompleted A trade has been made.
 * @property {[window: Window]} windowChanged A window has opened or changed.
 * @property {[name: string]} windowClosed A window has closed.
 * @property {[tile: TerrainTile]} tileAdded The terrain has gained a tile.
 * @property {[tile: TerrainTile]} tileRemoved The terrain has lost a tile.
 * @property {[]} teleported The player was moved at once, perhaps to another map.
 * @property {[distanceM: number]} corrected The server disagreed with the prediction.
 */

/**
 * Queues an event. Listeners hear it once the view is whole again.
 * @typedef {<Name extends keyof ClientEvents>(name: Name, ...values: ClientEvents[Name]) => void} Raise
 */

/**
 * A record and not a list, so that the type checker finds a name that is missing.
 * @type {Record<keyof ClientEvents, true>}
 */
const EVENT_NAMES = {
  stateChanged: true,
  disconnected: true,
  entityEntered: true,
  entityLeft: true,
  entityUpdated: true,
  propertyChanged: true,
  entitySwung: true,
  entityHit: true,
  entityInterrupted: true,
  entityAnimated: true,
  chatReceived: true,
  announced: true,
  invited: true,
  customReceived: true,
  refused: true,
  accountChanged: true,
  bagChanged: true,
  sheetChanged: true,
  partyChanged: true,
  tradeChanged: true,
  dialogueChanged: true,
  cooldownsChanged: true,
  channelsChanged: true,
  instanceChanged: true,
  catalogChanged: true,
  tradeCompleted: true,
  windowChanged: true,
  windowClosed: true,
  tileAdded: true,
  tileRemoved: true,
  teleported: true,
  corrected: true,
};

/**
 * @param {string} name
 * @throws {TypeError} If the client has no such event.
 */
export function checkEventName(name) {
  if (Object.hasOwn(EVENT_NAMES, name)) return;
  throw new TypeError(`there is no event "${name}"; there are ${Object.keys(EVENT_NAMES).join(", ")}`);
}
