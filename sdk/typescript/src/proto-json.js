// Generated from proto/native.proto by `python -m generate` in sdk/. Do not edit.
// The messages in their ProtoJSON form, as `Link` sends and receives them. Zeros are left out, and an enum
// value that this library does not know is a number.

/**
 * Which of the three actions that the player's gear gives it.
 * - `"BUTTON_PRIMARY"`: Bare hands, if nothing worn has one.
 * - `"BUTTON_SECONDARY"`: The second.
 * - `"BUTTON_TERTIARY"`: The third.
 * @typedef {"BUTTON_PRIMARY" | "BUTTON_SECONDARY" | "BUTTON_TERTIARY" | number} Button
 */

/**
 * Who hears a line of chat.
 * - `"CHANNEL_SAY"`: Everyone in view. It arrives as an Event of the speaker.
 * - `"CHANNEL_WORLD"`: Everyone online. It arrives as a Notice.
 * - `"CHANNEL_WHISPER"`: One player. It arrives as a Notice.
 * - `"CHANNEL_PARTY"`: The sender's party. It arrives as a Notice.
 * - `"CHANNEL_JOINED"`: The players that scripts have put in the channel that `to` names. It arrives as a Notice.
 * @typedef {"CHANNEL_SAY" | "CHANNEL_WORLD" | "CHANNEL_WHISPER" | "CHANNEL_PARTY" | "CHANNEL_JOINED" | number} Channel
 */

/**
 * The kinds of order.
 * - `"KIND_FOLLOW"`: Break off any fight, follow the owner, and join the owner's next fight.
 * - `"KIND_STAY"`: Stand still, and join no fight.
 * - `"KIND_ATTACK"`: Fight `target`.
 * - `"KIND_DISMISS"`: Leave for good.
 * @typedef {"KIND_FOLLOW" | "KIND_STAY" | "KIND_ATTACK" | "KIND_DISMISS" | number} PetOrderKind
 */

/**
 * How it went.
 * - `"OUTCOME_UNSPECIFIED"`: One that this client does not know.
 * - `"OUTCOME_WOUNDED"`: An ordinary hit.
 * - `"OUTCOME_CRITICAL"`: A hit of twice the force.
 * - `"OUTCOME_BLOCKED"`: A block stopped some or all of it.
 * - `"OUTCOME_MISSED"`: The attacker missed.
 * - `"OUTCOME_EVADED"`: The entity cannot be harmed just now, or not from there.
 * - `"OUTCOME_HEALED"`: It got health back.
 * @typedef {"OUTCOME_UNSPECIFIED" | "OUTCOME_WOUNDED" | "OUTCOME_CRITICAL" | "OUTCOME_BLOCKED" | "OUTCOME_MISSED" |
 *   "OUTCOME_EVADED" | "OUTCOME_HEALED" | number} HitOutcome
 */

/**
 * What an action does.
 * - `"KIND_UNSPECIFIED"`: One that this client does not know.
 * - `"KIND_MELEE"`: It hits the target.
 * - `"KIND_SHOT"`: It hits the target from afar.
 * - `"KIND_RELOAD"`: It refills a clip.
 * - `"KIND_BLOCK"`: It lessens damage while it lasts.
 * - `"KIND_HEAL"`: It restores health.
 * - `"KIND_AREA"`: It hits all round the target, or round the player.
 * - `"KIND_SCRIPT"`: The world's scripts decide.
 * @typedef {"KIND_UNSPECIFIED" | "KIND_MELEE" | "KIND_SHOT" | "KIND_RELOAD" | "KIND_BLOCK" | "KIND_HEAL" | "KIND_AREA"
 *   | "KIND_SCRIPT" | number} AbilityKind
 */

/**
 * What proves an account.
 * - `"KIND_UNSPECIFIED"`: One that this client does not know.
 * - `"KIND_GUEST"`: Only its secret. A world may choose to delete guests that stay away too long.
 * - `"KIND_PASSWORD"`: A password.
 * - `"KIND_TOKEN"`: The game's login service.
 * @typedef {"KIND_UNSPECIFIED" | "KIND_GUEST" | "KIND_PASSWORD" | "KIND_TOKEN" | number} AccountKind
 */

/**
 * Why a login fails.
 * - `"REASON_UNSPECIFIED"`: A reason that this client does not know.
 * - `"REASON_INVALID_NAME"`: The name is empty, too long, or has invisible characters.
 * - `"REASON_NAME_TAKEN"`: The name is another account's, or the secret is missing, wrong or out of date.
 * - `"REASON_ALREADY_ONLINE"`: The character is being played, and this login cannot replace that one; or this
 *   connection has one.
 * - `"REASON_INVALID_CHOICE"`: The class or the appearance is not on offer.
 * - `"REASON_BANNED"`: An operator has banned the account.
 * - `"REASON_WRONG_PASSWORD"`: No account has that name and password.
 * - `"REASON_WEAK_PASSWORD"`: The password is too short or too long.
 * - `"REASON_INVALID_TOKEN"`: The token is not signed by the login service, is out of date, or lacks a claim; or there
 *   is none, and the world takes only tokens.
 * - `"REASON_NO_GUESTS"`: The world makes no new guests.
 * - `"REASON_NO_INVITE"`: A new account needs an invite code, and this one is missing, wrong or used up.
 * - `"REASON_STAFF_ONLY"`: Only staff are let in just now.
 * - `"REASON_OLD_CLIENT"`: `client_version` is too low.
 * - `"REASON_TOO_MANY_CHARACTERS"`: The account has as many characters as it may.
 * - `"REASON_LIMIT"`: A limit has been reached, which `detail` names. Try again later.
 * - `"REASON_NOT_LOGGED_IN"`: Play came before a login.
 * - `"REASON_UNAVAILABLE"`: The server cannot reach its database. Try again later.
 * - `"REASON_NAME_DENIED"`: The world's scripts do not allow a new account or character that name.
 * - `"REASON_REPLACED"`: The login `is_resuming`, and the player has meanwhile logged in on another client.
 * @typedef {"REASON_UNSPECIFIED" | "REASON_INVALID_NAME" | "REASON_NAME_TAKEN" | "REASON_ALREADY_ONLINE" |
 *   "REASON_INVALID_CHOICE" | "REASON_BANNED" | "REASON_WRONG_PASSWORD" | "REASON_WEAK_PASSWORD" |
 *   "REASON_INVALID_TOKEN" | "REASON_NO_GUESTS" | "REASON_NO_INVITE" | "REASON_STAFF_ONLY" | "REASON_OLD_CLIENT" |
 *   "REASON_TOO_MANY_CHARACTERS" | "REASON_LIMIT" | "REASON_NOT_LOGGED_IN" | "REASON_UNAVAILABLE" |
 *   "REASON_NAME_DENIED" | "REASON_REPLACED" | number} LoginRefusedReason
 */

/**
 * The kinds of request.
 * - `"ACTION_UNSPECIFIED"`: A kind that this client does not know.
 * - `"ACTION_MOVE"`: `move_to`, `move_input`, `steer`, `go_to`, `turn` or `show_direction`.
 * - `"ACTION_ANIMATE"`: `animate`.
 * - `"ACTION_CHAT"`: `chat`.
 * - `"ACTION_TARGET"`: `target`.
 * - `"ACTION_ATTACK"`: `act` or `auto_attack`, perhaps some swings later.
 * - `"ACTION_RESPAWN"`: `respawn`.
 * - `"ACTION_ITEM"`: A request from `equip` to `merge`.
 * - `"ACTION_TRADE"`: `offer`, `accept` or `cancel_trade`; or the trade has ended by itself.
 * - `"ACTION_PARTY"`: A request from `invite` to `leave_party`.
 * - `"ACTION_ACCOUNT"`: A request from `set_password` to `report`.
 * - `"ACTION_SCRIPT"`: `talk`, `custom`, a request about a window, or a script's chat command.
 * - `"ACTION_PET"`: `pet_order`.
 * @typedef {"ACTION_UNSPECIFIED" | "ACTION_MOVE" | "ACTION_ANIMATE" | "ACTION_CHAT" | "ACTION_TARGET" | "ACTION_ATTACK"
 *   | "ACTION_RESPAWN" | "ACTION_ITEM" | "ACTION_TRADE" | "ACTION_PARTY" | "ACTION_ACCOUNT" | "ACTION_SCRIPT" |
 *   "ACTION_PET" | number} RefusedAction
 */

/**
 * Why a request is refused.
 * - `"REASON_UNSPECIFIED"`: A reason that this client does not know.
 * - `"REASON_NOT_LOGGED_IN"`: No Hello has been accepted.
 * - `"REASON_NOT_FINITE"`: A number was NaN or infinite.
 * - `"REASON_UNREACHABLE"`: There is no way to the destination.
 * - `"REASON_TOO_FAR"`: The search for a way gave up; try somewhere nearer.
 * - `"REASON_UNKNOWN_TARGET"`: No entity in view has that id.
 * - `"REASON_NOT_ONLINE"`: Nobody of that name is online.
 * - `"REASON_TOO_LONG"`: The text is too long.
 * - `"REASON_TOO_FAST"`: Too many requests in too short a time. `detail` names the limit.
 * - `"REASON_UNSUPPORTED"`: The server does not know that request or channel.
 * - `"REASON_DEAD"`: The player is dead.
 * - `"REASON_NOT_DEAD"`: The player is alive.
 * - `"REASON_STUNNED"`: The player is stunned.
 * - `"REASON_NO_TARGET"`: The action needs a target.
 * - `"REASON_NOT_ATTACKABLE"`: The target cannot be fought by this player.
 * - `"REASON_TARGET_DEAD"`: The target has no health left.
 * - `"REASON_OUT_OF_RANGE"`: The target, the pile or the other player is too far away.
 * - `"REASON_NO_LINE_OF_SIGHT"`: The terrain is in the way.
 * - `"REASON_SAFE_AREA"`: The player or the target is in a safe area.
 * - `"REASON_NO_SUCH_ACTION"`: The player has no ability for that button, or of that id.
 * - `"REASON_NOT_READY"`: The cooldown is not over, or another action is already waiting.
 * - `"REASON_CANNOT_PAY"`: The player lacks the resources.
 * - `"REASON_NO_AMMO"`: The bag has none of the ammunition.
 * - `"REASON_NOT_LOADED"`: The clip is empty.
 * - `"REASON_NO_SUCH_ITEM"`: The stack or the pile is not there, or no longer is.
 * - `"REASON_BAG_FULL"`: The bag has no room for another stack.
 * - `"REASON_BAD_COUNT"`: The count is 0 or too large, or the stack is full.
 * - `"REASON_WRONG_ITEM"`: The item cannot be worn, consumed, merged or offered like that.
 * - `"REASON_CLAIMED"`: The pile is its killer's for now.
 * - `"REASON_COOLING_OFF"`: The player has only just dropped the pile.
 * - `"REASON_BUSY"`: The disk is slow, or the items kept changing; try again.
 * - `"REASON_NO_TRADE"`: There is no trade, or that entity is not another player.
 * - `"REASON_OFFER_CHANGED"`: The other side's offer does not have that number.
 * - `"REASON_BAD_OFFER"`: The offer has too many stacks, or one twice.
 * - `"REASON_PARTNER_LEFT"`: The other side has left the trade, or could not make it.
 * - `"REASON_NOT_IN_PARTY"`: The player, or the one named, is not in the party.
 * - `"REASON_NOT_LEADER"`: Only the leader invites and kicks.
 * - `"REASON_ALREADY_IN_PARTY"`: The guest is in a party already.
 * - `"REASON_PARTY_FULL"`: The party has 8 members.
 * - `"REASON_NOT_INVITED"`: That player has not invited this one.
 * - `"REASON_LITTERED"`: 32 of the player's drops lie near it already.
 * - `"REASON_MUTED"`: An operator has muted the player.
 * - `"REASON_UNKNOWN_NAME"`: No other account has a character of that name.
 * - `"REASON_NOT_YOURS"`: This account has no character of that name.
 * - `"REASON_IN_PLAY"`: The character is in the world.
 * - `"REASON_LIST_FULL"`: The account ignores or has reported as many as it may.
 * - `"REASON_WRONG_PASSWORD"`: The old password is wrong.
 * - `"REASON_WEAK_PASSWORD"`: The new password is too short or too long.
 * - `"REASON_NO_PASSWORD"`: The account is the login service's.
 * - `"REASON_NO_SCRIPT"`: No script answers to that NPC or name, or that choice is not on offer.
 * - `"REASON_SCRIPT_FAILED"`: The script has failed, and nothing has changed. The server's log says why.
 * - `"REASON_NOT_JSON"`: The value of `custom` is not JSON.
 * - `"REASON_DENIED"`: The world's scripts have refused it. `detail` has their reason.
 * - `"REASON_INTERRUPTED"`: The player moved, or was stunned or killed, before its cast landed.
 * - `"REASON_NO_PET"`: The player has no living pet.
 * - `"REASON_NOT_OFFERED"`: No such window is open, or it has no such button or input.
 * - `"REASON_BOUND"`: A bound stack cannot be dropped or traded.
 * - `"REASON_NOT_IN_CHANNEL"`: The player is not in that channel, or may only listen.
 * - `"REASON_TOO_MANY_INSTANCES"`: A warp would open an instance, and the world or the account has its limit of them.
 * - `"REASON_OUTCOME_UNKNOWN"`: No answer came from the node that runs chat and parties. The request may have been
 *   carried out.
 * - `"REASON_SUPERSEDED"`: Something later took the request's place: a move before a `go_to` had its route, or a second
 *   `accept`.
 * @typedef {"REASON_UNSPECIFIED" | "REASON_NOT_LOGGED_IN" | "REASON_NOT_FINITE" | "REASON_UNREACHABLE" |
 *   "REASON_TOO_FAR" | "REASON_UNKNOWN_TARGET" | "REASON_NOT_ONLINE" | "REASON_TOO_LONG" | "REASON_TOO_FAST" |
 *   "REASON_UNSUPPORTED" | "REASON_DEAD" | "REASON_NOT_DEAD" | "REASON_STUNNED" | "REASON_NO_TARGET" |
 *   "REASON_NOT_ATTACKABLE" | "REASON_TARGET_DEAD" | "REASON_OUT_OF_RANGE" | "REASON_NO_LINE_OF_SIGHT" |
 *   "REASON_SAFE_AREA" | "REASON_NO_SUCH_ACTION" | "REASON_NOT_READY" | "REASON_CANNOT_PAY" | "REASON_NO_AMMO" |
 *   "REASON_NOT_LOADED" | "REASON_NO_SUCH_ITEM" | "REASON_BAG_FULL" | "REASON_BAD_COUNT" | "REASON_WRONG_ITEM" |
 *   "REASON_CLAIMED" | "REASON_COOLING_OFF" | "REASON_BUSY" | "REASON_NO_TRADE" | "REASON_OFFER_CHANGED" |
 *   "REASON_BAD_OFFER" | "REASON_PARTNER_LEFT" | "REASON_NOT_IN_PARTY" | "REASON_NOT_LEADER" |
 *   "REASON_ALREADY_IN_PARTY" | "REASON_PARTY_FULL" | "REASON_NOT_INVITED" | "REASON_LITTERED" | "REASON_MUTED" |
 *   "REASON_UNKNOWN_NAME" | "REASON_NOT_YOURS" | "REASON_IN_PLAY" | "REASON_LIST_FULL" | "REASON_WRONG_PASSWORD" |
 *   "REASON_WEAK_PASSWORD" | "REASON_NO_PASSWORD" | "REASON_NO_SCRIPT" | "REASON_SCRIPT_FAILED" | "REASON_NOT_JSON" |
 *   "REASON_DENIED" | "REASON_INTERRUPTED" | "REASON_NO_PET" | "REASON_NOT_OFFERED" | "REASON_BOUND" |
 *   "REASON_NOT_IN_CHANNEL" | "REASON_TOO_MANY_INSTANCES" | "REASON_OUTCOME_UNKNOWN" | "REASON_SUPERSEDED" | number}
 *   RefusedReason
 */

/**
 * Why a connection is closed.
 * - `"REASON_UNSPECIFIED"`: A reason that this client does not know.
 * - `"REASON_MALFORMED"`: A frame could not be read.
 * - `"REASON_VERSION"`: The server does not speak the version in Hello.
 * - `"REASON_IDLE"`: Nothing was received for too long.
 * - `"REASON_TOO_SLOW"`: The client does not read what it is sent.
 * - `"REASON_REPLACED"`: The character logged in on another connection, or the account's password was changed. A
 *   connection in the lobby learns of that, or of a ban, only at its next request.
 * - `"REASON_STOPPING"`: The server is stopping.
 * - `"REASON_KICKED"`: An operator has kicked, banned, renamed or deleted the player.
 * - `"REASON_LIMIT"`: A limit has been reached, which `detail` names.
 * @typedef {"REASON_UNSPECIFIED" | "REASON_MALFORMED" | "REASON_VERSION" | "REASON_IDLE" | "REASON_TOO_SLOW" |
 *   "REASON_REPLACED" | "REASON_STOPPING" | "REASON_KICKED" | "REASON_LIMIT" | number} GoodbyeReason
 */

/**
 * One request from the client.
 * @typedef {object} ClientMessage
 * @property {Hello} [hello] Logs in.
 * @property {string | number} [ping] Asks for a Pong with the same number. Allowed at any time.
 * @property {Point} [moveTo] "I am here now", from a client that moves itself; send it about once a tick. If the player
 *   could not have run there, the server keeps its own position and sends `corrected`. Unused running time is banked
 *   for 3 s, so late or bunched positions are fine. Y is passed on if it is near the ground.
 * @property {Point} [steer] The server runs the player this way, sliding along walls, until the next movement command.
 *   A length below 1 is slower, and zero stops. Y is ignored.
 * @property {Point} [goTo] The server finds a route and runs the player along it. Y only picks among layers of ground.
 * @property {number} [turn] Faces this heading.
 * @property {Point} [showDirection] With `move_to`: tells observers which way the player is moving. Zero means stopped.
 * @property {Animation} [animate] Shown to everyone in view. Its meaning is the game's own.
 * @property {Chat} [chat] Says something.
 * @property {number} [target] Selects the entity in view that has this id. 0 clears the selection.
 * @property {Order} [act] Uses an action once: now, or straight after the swing under way. One can wait like that.
 * @property {Order} [autoAttack] Stops the player, and keeps using an action until it moves, selects another target, or
 *   cannot go on.
 * @property {boolean} [stopAttack] Ends an auto-attack. The value is ignored.
 * @property {boolean} [respawn] Brings a dead player back at the start. The value is ignored.
 * @property {string} [equip] Wears the stack with this id, in place of whatever is in its slot.
 * @property {string} [unequip] Puts the worn stack with this id in the bag.
 * @property {string} [consume] Uses up one of the stack with this id.
 * @property {number} [pickUp] Takes all of the pile that has this entity id.
 * @property {Portion} [drop] Lays items on the ground in front of the player.
 * @property {Portion} [destroy] Destroys items.
 * @property {Portion} [split] Makes a new stack of part of one.
 * @property {Merge} [merge] Moves as many as fit from one stack to another.
 * @property {Proposal} [offer] Opens a trade, or replaces this side's offer. Either undoes both sides' acceptance.
 * @property {number} [accept] Accepts the other side's offer that has this `number`. When both have, the trade is
 *   answered like an item request.
 * @property {boolean} [cancelTrade] Leaves the trade. The value is ignored.
 * @property {string} [invite] Invites the player of this name to the sender's party, or to start one.
 * @property {string} [joinParty] Takes up the invitation of the player of this name.
 * @property {string} [kick] Removes the player of this name from the party that the sender leads.
 * @property {boolean} [leaveParty] Leaves the party. The value is ignored.
 * @property {boolean} [keepAlive] Keeps the connection from being idle, and is not answered. The value is ignored.
 * @property {boolean} [logOut] Ends the connection. The player leaves the world as soon as any fight is over. The value
 *   is ignored.
 * @property {Play} [play] From the lobby: enters the world. It is answered like Hello.
 * @property {NewPassword} [setPassword] Changes the password, or gives a guest one. The account's other connections and
 *   secrets end.
 * @property {string} [deleteCharacter] Deletes the account's character of this name, with its items. It must not be in
 *   the world.
 * @property {string} [ignore] Stops the chat, invitations and offers of the character of this name. An account ignores
 *   up to 100.
 * @property {string} [unignore] Undoes that.
 * @property {Report} [report] Tells the operators about a player. An account has up to 20 reports open, one about each
 *   character.
 * @property {Talk} [talk] Talks to an NPC, answers it, or stops.
 * @property {Custom} [custom] A message of the game's own.
 * @property {WindowAction} [windowAction] Presses a button of an open Window. It is answered like `talk`.
 * @property {string} [closeWindow] Closes the Window of this name. It is answered like `talk`.
 * @property {PetOrder} [petOrder] Tells the player's pet what to do. It is answered only if it is refused.
 * @property {MoveInput} [moveInput] One numbered movement input, from a client that predicts its own movement.
 * @property {number} [requestId] If it is not 0, the request gets exactly one `done` or Refused, in a Notice with this
 *   `request_id`. `hello`, `play`, `ping`, `keep_alive`, `log_out` and `move_input` have answers of their own, and
 *   ignore it. The answer comes after the frames that show what the request has changed. For `go_to`, `done` means that
 *   a route was found, for `act` that the action has begun or is waiting for the swing under way, and for `accept` that
 *   the trade is made.
 */

/**
 * A short move that the client has already shown. Send one for each tick of running, and one on stopping.
 *
 * The server moves the player from where it has it, as far as the run speed and the terrain allow, and gives the
 * number back as ServerFrame's `acknowledged_input`. Unused running time is banked as for `move_to`.
 * @typedef {object} MoveInput
 * @property {number} [number] Any number. Inputs are applied in the order in which they are sent.
 * @property {Point} [offset] The move in metres, after the client's own collisions. Y is ignored.
 * @property {number} [heading] The way that the player faces.
 * @property {boolean} [stops] True if the player stands still after this move. With no offset, it leaves the heading
 *   and any route alone.
 * @property {string | number} [lastReceivedTick] The last `tick` that the client had received. An input from before a
 *   teleport moves nothing.
 */

/**
 * What a pet is to do.
 * @typedef {object} PetOrder
 * @property {PetOrderKind} [kind] Which order.
 * @property {number} [target] For an attack: an entity's id.
 */

/**
 * An interface that a script shows the player. Show all its text as plain text.
 * @typedef {object} Window
 * @property {string} [name] It replaces any open window of this name.
 * @property {boolean} [isOpen] False if the window has been closed. Only `name` is set then.
 * @property {string} [title] It may be empty.
 * @property {Array<Widget>} [widgets] From top to bottom.
 */

/**
 * One part of a Window. A client leaves out a kind that it does not know.
 * @typedef {object} Widget
 * @property {string} [text] A paragraph.
 * @property {WidgetItemView} [item] An item.
 * @property {WidgetActionButton} [button] A button.
 * @property {WidgetInput} [input] An input.
 * @property {WidgetList} [list] A list.
 */

/**
 * Some number of an item.
 * @typedef {object} WidgetItemView
 * @property {string} [item] The id of the item.
 * @property {number} [count] How many.
 * @property {Item} [details] What the item is.
 * @property {string} [data] As in Stack.
 */

/**
 * A button, which sends a WindowAction.
 * @typedef {object} WidgetActionButton
 * @property {string} [text] Its label.
 * @property {string} [action] For WindowAction.
 * @property {boolean} [isEnabled] The action of a button that is not enabled is refused.
 */

/**
 * A line for the player to type in.
 * @typedef {object} WidgetInput
 * @property {string} [id] Its key in WindowAction's `values`.
 * @property {string} [label] It may be empty.
 * @property {string} [value] What it holds at first.
 */

/**
 * A column or a row of widgets.
 * @typedef {object} WidgetList
 * @property {boolean} [isHorizontal] True for a row.
 * @property {Array<Widget>} [widgets] In order.
 */

/**
 * A press of a button in a Window.
 * @typedef {object} WindowAction
 * @property {string} [window] The name of the window.
 * @property {string} [action] The action of an enabled button in it.
 * @property {Record<string, string>} [values] What its inputs hold, by their ids. Each is at most 1024 bytes.
 */

/**
 * A word with an NPC that `talks`, or a use of an object that does.
 * @typedef {object} Talk
 * @property {number} [npc] Its id. 0 closes the Dialogue.
 * @property {string} [choice] The id of a choice in the open Dialogue, or empty to begin.
 */

/**
 * What an NPC is asking the player.
 * @typedef {object} Dialogue
 * @property {number} [npc] Its id; 0 if there is no dialogue. It closes when the player goes out of range.
 * @property {string} [text] Show it as plain text.
 * @property {Array<Choice>} [choices] There may be none.
 */

/**
 * One answer to a Dialogue.
 * @typedef {object} Choice
 * @property {string} [id] For `talk`.
 * @property {string} [text] Show it as plain text.
 */

/**
 * A message between a client and the world's scripts.
 * @typedef {object} Custom
 * @property {string} [name] Which kind it is.
 * @property {string} [json] Its value, as JSON. Empty is null.
 */

/**
 * An action, and whom it is for.
 * @typedef {object} Order
 * @property {Button} [button] Which action.
 * @property {number} [target] An entity's id, or 0 for the one selected.
 * @property {string} [ability] The id of one of the Sheet's abilities, in place of `button`.
 * @property {Point} [point] In place of `target`, for an ability with a `radius_m`: the middle of its circle, or the
 *   way that its cone points.
 */

/**
 * Some or all of a stack.
 * @typedef {object} Portion
 * @property {string} [stack] The id of the stack.
 * @property {number} [count] From 1 to the stack's count.
 */

/**
 * Two stacks of one item.
 * @typedef {object} Merge
 * @property {string} [from] The id of the one that shrinks.
 * @property {string} [into] The id of the one that grows.
 */

/**
 * What a player is willing to give.
 * @typedef {object} Proposal
 * @property {number} [with] The entity id of the other player.
 * @property {Array<Portion>} [portions] Up to 8, from the bag. There may be none.
 */

/**
 * Logs in: with `token` if there is one, or else with `password`, or else as a guest or with `secret`.
 * @typedef {object} Hello
 * @property {number} [version] 1. Any other is answered with Goodbye.
 * @property {string} [name] 1 to 16 visible characters. Names that differ in case, or only look alike, are the same
 *   name. It is that of the character to play, or that of its account, which plays the character last played. A new
 *   account takes it, and so does its first character. With a token it names only the character, which is made if the
 *   name is free.
 * @property {string} [secret] From an earlier Account, to get that account back. Without `password` or `token`, a free
 *   name makes a guest. A new guest takes it as its own if it has 32 bytes or more. A client that makes up a random
 *   one, and keeps it before connecting, cannot lose its name to a connection that drops before the answer.
 * @property {string} [class] For a new character: one of the world's starting classes. Empty picks one at random.
 * @property {Record<string, number>} [appearance] For a new character: values that its race allows. Parts left out are
 *   picked at random.
 * @property {string} [password] At least 8 characters, and at most 256 bytes.
 * @property {boolean} [signUp] With `password`: a free name makes a new account.
 * @property {string} [token] A JWT from the game's own login service. Its `sub` names the account, which is made at
 *   first sight.
 * @property {string} [invite] For a new account, while operators require one.
 * @property {number} [clientVersion] The version of the game's own client. Operators can refuse those below some
 *   number.
 * @property {boolean} [lobby] Stops at Account, and makes or plays no character until Play.
 * @property {string} [language] The player's language, such as "de" or "pt-BR". The world's default is used for one
 *   that the world lacks.
 * @property {boolean} [wantsCatalog] Asks for the Catalog, on entering and after each reload.
 * @property {boolean} [wantsTerrain] Asks for the Terrain round the player, for as long as it is in the world.
 * @property {boolean} [wantsTicks] Asks for the `tick` in every frame that changes the view. It takes 6 bytes.
 * @property {string | number} [clientId] A random number that stays the same from a player's login through every resume
 *   of it, or 0.
 * @property {boolean} [isResuming] True if the client is logging in again by itself, after a lost connection. The login
 *   is then refused as REASON_REPLACED if the character is being played on an open connection with another `client_id`.
 */

/**
 * A choice of character.
 * @typedef {object} Play
 * @property {string} [name] One of the account's characters, or a free name for a new one.
 * @property {string} [class] As in Hello.
 * @property {Record<string, number>} [appearance] As in Hello.
 */

/**
 * A change of password.
 * @typedef {object} NewPassword
 * @property {string} [old] A guest has none.
 * @property {string} [new] As in Hello.
 */

/**
 * A complaint.
 * @typedef {object} Report
 * @property {string} [name] The name of the character that it is about.
 * @property {string} [reason] At most 1024 bytes.
 */

/**
 * A position or a direction.
 * @typedef {object} Point
 * @property {number} [x] East.
 * @property {number} [y] Up.
 * @property {number} [z] North.
 */

/**
 * An animation, or one of its parameters.
 * @typedef {object} Animation
 * @property {number} [id] 0 to 255. A message with any other is malformed.
 * @property {number} [value] Any finite number.
 */

/**
 * A line of chat.
 * @typedef {object} Chat
 * @property {Channel} [channel] Who hears it. The sender always does.
 * @property {string} [text] At most 1024 bytes. It is relayed as it is, so show it as plain text.
 * @property {string} [to] The recipient's name, for a whisper. The channel's name, for CHANNEL_JOINED.
 * @property {string} [from] The sender's name. Set by the server.
 */

/**
 * The channels that scripts have put the player in.
 * @typedef {object} Channels
 * @property {Record<string, boolean>} [canChat] Whether the player can chat on each, by its name.
 */

/**
 * What has happened since the last frame. Apply its fields in the order in which they are listed here.
 *
 * An entity in view is referred to by its `slot`, a small number that it keeps until it leaves the view.
 * @typedef {object} ServerFrame
 * @property {Array<Notice>} [notices] What concerns only this player, or does not depend on where it is.
 * @property {Array<number>} [steps] Changes of Pose, as one record after another. A record is head, dx, dz, then dy if
 *   head & 1, then turn if head & 2 The slot is head >> 2. The differences are zigzag numbers: n stands for (n >> 1) ^
 *   -(n & 1). Add each to that field of the entity's Pose; nothing is rounded, so the sum is always exactly the
 *   server's. A turn replaces two fields: the heading is turn % 360, and the course is turn / 360, rounded down. For
 *   example 22, 3, 64, 450 moves the entity in slot 5 by -2 along X and +32 along Z, and gives it heading 90 and course
 *   1.
 * @property {Array<number>} [left] The slots of the entities that have left the view.
 * @property {Array<Entity>} [entered] The entities that have come into view. One is never announced twice without
 *   leaving in between.
 * @property {Array<Update>} [updates] New values for entities in view.
 * @property {Array<Event>} [events] Things that entities in view did.
 * @property {string} [tick] The tick that the frame shows, if Hello `wants_ticks` or the frame has
 *   `acknowledged_input`. It is 0 in a frame with no more than notices and the player's own properties. Tick n is at n
 *   × `tick_ms` on the world's clock.
 * @property {number} [acknowledgedInput] The number of the last MoveInput applied, when that changes. The player's own
 *   Pose, with this frame applied, is the result of that input and of all before it.
 */

/**
 * Where an entity is and how it is moving, in whole numbers.
 * @typedef {object} Pose
 * @property {number} [x] In 64ths of a metre.
 * @property {number} [y] In 64ths of a metre.
 * @property {number} [z] In 64ths of a metre.
 * @property {number} [heading] The way it faces: 0 to 359 degrees.
 * @property {number} [course] 0 if it is not moving. Otherwise 1 to 40, and it is moving along heading + 9 × (course -
 *   1) degrees: 1 is straight ahead, and 21 is backwards.
 */

/**
 * A player, an NPC, an object, or a pile of items on the ground.
 * @typedef {object} Entity
 * @property {number} [slot] How later frames refer to it.
 * @property {number} [id] Positive, unique in the world, and the same in every zone. A character gets a new one each
 *   time that it enters.
 * @property {boolean} [isPlayer] False for an NPC, an object or a pile.
 * @property {string} [name] Show it as plain text.
 * @property {string} [title] Shown with the name; often empty.
 * @property {string} [template] The id of its class, NPC template, object or item.
 * @property {string} [race] The id of its race; may be empty.
 * @property {Build} [build] What gear, levels and effects change.
 * @property {Pose} [pose] Where it is.
 * @property {number} [target] The id of the entity that it has selected, or 0.
 * @property {Vitals} [vitals] How it is faring.
 * @property {number} [radiusM] The radius of its body.
 * @property {number} [heightM] The height of its body.
 * @property {boolean} [isAttackable] True for an NPC that players can fight.
 * @property {Record<string, number>} [appearance] What to draw, under the names that the world gives the parts.
 * @property {Stack} [pile] Set for a pile, which never changes.
 * @property {Zone} [owner] The zone that runs it. That changes nothing for a client, and is only of interest to
 *   developers.
 * @property {boolean} [talks] True for an NPC or an object that answers `talk`.
 * @property {Record<string, string>} [properties] The value of each property that everyone sees, as JSON. The player's
 *   own private ones follow in an Update.
 * @property {boolean} [isObject] True for an object, such as a chest or a door.
 * @property {Point} [size] For an object: the size along X and Z of the ground round it that it blocks, while it
 *   `is_blocking`.
 */

/**
 * One square of a map's grid, counted from the origin.
 * @typedef {object} Zone
 * @property {number} [column] Along X.
 * @property {number} [row] Along Z.
 */

/**
 * The part of an entity that gear, levels and effects change.
 * @typedef {object} Build
 * @property {number} [level] Its level.
 * @property {number} [runSpeedMps] The fastest that it moves; 0 while it is stunned.
 * @property {Record<string, number>} [maxResources] The maximum of each resource, such as health, under the names that
 *   the world gives them.
 * @property {Record<string, number>} [gear] The model in each gear slot.
 */

/**
 * How an entity is faring.
 * @typedef {object} Vitals
 * @property {Record<string, number>} [resources] What is left of each resource.
 * @property {boolean} [isDead] An NPC dies a tick or so after its health reaches 0, when its loot and experience are on
 *   disk.
 * @property {number} [killer] If it is dead, the id of the entity that killed it.
 * @property {Array<string>} [effects] The ids of the timed effects on it.
 * @property {boolean} [isAttacking] Whether it is attacking over and over.
 * @property {string} [party] The id of its party, or 0.
 * @property {string} [faction] The id of its faction, if it has one.
 * @property {number} [petOwner] For a pet: the entity id of its owner.
 * @property {Array<ActiveEffect>} [effectDetails] More about each of `effects`, in the same order.
 * @property {boolean} [isBlocking] True for an object that blocks walking and sight.
 * @property {Cast} [cast] The cast under way, if there is one.
 */

/**
 * An ability that is being cast.
 * @typedef {object} Cast
 * @property {string} [ability] The id of the ability.
 * @property {string} [name] Show it as plain text.
 * @property {number} [durationMs] How long the whole cast takes.
 * @property {string} [endsMs] When it lands, on the world's clock.
 */

/**
 * A timed effect on an entity.
 * @typedef {object} ActiveEffect
 * @property {string} [id] Its id.
 * @property {string} [name] Show it as plain text.
 * @property {number} [stacks] At least 1.
 * @property {string} [endsMs] When it ends, on the world's clock.
 * @property {boolean} [isHarmful] Whether it is bad for the entity.
 */

/**
 * Some number of one item.
 * @typedef {object} Stack
 * @property {string} [id] A UUID, which stays the same whoever holds it. A request with anything else in its place is
 *   malformed.
 * @property {string} [item] The id of the item.
 * @property {number} [count] At least 1.
 * @property {string} [worn] The gear slot that it is in; empty in a bag or on the ground.
 * @property {string} [data] The JSON object that scripts have put on the stack; empty if there is none. Show its `name`
 *   in place of the item's, add its `stats` to the item's, and expect no drop or trade if it has `bound`.
 */

/**
 * Replaces the values that are set.
 * @typedef {object} Update
 * @property {number} [slot] Whose they are.
 * @property {Pose} [pose] Sent instead of a step to a client that has fallen behind.
 * @property {number} [target] The id of the entity that it has selected, or 0.
 * @property {Build} [build] All of its new build.
 * @property {Vitals} [vitals] All of its new vitals.
 * @property {Zone} [owner] The zone that it has been handed over to.
 * @property {Record<string, string>} [properties] The properties that have changed, as JSON. `null` removes one.
 * @property {string} [template] The id of the class that a player has changed to.
 */

/**
 * Something that an entity did. A client more than a second behind misses it.
 * @typedef {object} Event
 * @property {number} [slot] Who did it.
 * @property {Animation} [animation] It played an animation.
 * @property {string} [said] It spoke on the say channel.
 * @property {Swing} [swing] It began an action.
 * @property {Hit} [hit] It was hit, missed or healed.
 * @property {boolean} [interrupted] Its cast has ended without landing. The value means nothing.
 */

/**
 * The start of an action, which takes effect halfway through, or at the end if it is a cast.
 * @typedef {object} Swing
 * @property {Button} [button] Which of its buttons names the ability, if one does.
 * @property {AbilityKind} [kind] What that is.
 * @property {number} [target] The id of the entity that it is for, or 0.
 * @property {number} [durationMs] How long it takes.
 * @property {string} [ability] The id of the ability.
 * @property {string} [name] Show it as plain text.
 * @property {boolean} [isCast] Whether it has a cast time.
 * @property {Point} [point] The middle of its circle, if it is aimed at the ground.
 * @property {number} [radiusM] The radius of its circle, or the length of its cone, if it has either.
 * @property {number} [angleDeg] The width of its cone, which points the way that the entity faces; 0 if it has none.
 */

/**
 * What an action, or one second of an effect, did to the entity.
 * @typedef {object} Hit
 * @property {number} [attacker] The id of the entity that did it, which may be out of view.
 * @property {HitOutcome} [outcome] How it went.
 * @property {number} [amount] The damage, or the health restored.
 * @property {number} [absorbed] The part of the damage that the shield resource took.
 * @property {number} [health] The entity's health afterwards.
 */

/**
 * One piece of news.
 * @typedef {object} Notice
 * @property {Accepted} [accepted] The login succeeded.
 * @property {LoginRefused} [loginRefused] The login failed; the connection stays open.
 * @property {Entered} [entered] The player is in the world.
 * @property {Pong} [pong] Answers a ping.
 * @property {Point} [corrected] A `move_to` was not legal, or the player was knocked back. The player is here; carry on
 *   from there.
 * @property {Teleported} [teleported] The player was moved, perhaps to another map, and has stopped.
 * @property {Refused} [refused] A request had no effect.
 * @property {Chat} [chat] World chat, party chat or a whisper.
 * @property {string} [loggedIn] A player of this name logged in.
 * @property {string} [loggedOff] A player of this name logged off.
 * @property {string} [onScreen] Text to show prominently.
 * @property {Goodbye} [goodbye] The last thing that the server sends.
 * @property {RefusedAction} [done] An item or account request, or a trade, has been carried out, and no crash undoes
 *   it. Any other request gets this only if it has a `request_id`.
 * @property {Bag} [bag] Sent on entering, and whenever it changes. It is always on disk first.
 * @property {Sheet} [sheet] Sent on entering, and whenever it changes.
 * @property {Trading} [trading] Sent whenever it changes.
 * @property {Party} [party] Sent whenever it changes.
 * @property {string} [invited] The player of this name invites this one to a party.
 * @property {Account} [account] Sent on logging in, and whenever this connection changes it.
 * @property {Dialogue} [dialogue] Sent whenever it changes.
 * @property {Custom} [custom] From a script.
 * @property {Map} [reloaded] The world's files have been reloaded, so its terrain may have changed. This is the
 *   player's map.
 * @property {Cooldowns} [cooldowns] Sent on entering if any is running, and whenever one starts.
 * @property {Window} [window] Sent when a window opens, changes or closes.
 * @property {Channels} [channels] The channels that the player is in have changed.
 * @property {string} [instance] The key of the instance that the player is now in. It is empty once the player is back
 *   in the open world.
 * @property {Catalog} [catalog] Sent if Hello `wants_catalog`.
 * @property {Terrain} [terrain] Sent if Hello `wants_terrain`.
 * @property {number} [requestId] With `done` or `refused`: the id of the request that it answers, or 0.
 */

/**
 * One part of the list of the world's items, abilities and effects. A large world's comes over several ticks.
 * @typedef {object} Catalog
 * @property {number} [part] Counted from 0. Part 0 begins a new catalog, which replaces the old one once it is whole.
 * @property {boolean} [isLast] True if the catalog is whole with this part.
 * @property {Record<string, Item>} [items] By id.
 * @property {Record<string, Ability>} [abilities] By id. Their `has_button` is always false, and `range_m` is 0 if it
 *   is the user's own reach.
 * @property {Record<string, Effect>} [effects] By id.
 */

/**
 * A kind of timed effect.
 * @typedef {object} Effect
 * @property {string} [name] Show it as plain text.
 * @property {string} [durationMs] How long it lasts, unless a script says otherwise.
 * @property {number} [maxStacks] The most stacks that an entity can have.
 * @property {boolean} [isHarmful] Whether it is bad for the entity.
 * @property {Record<string, number>} [stats] What each stack adds.
 * @property {number} [speed] A multiple of the run speed.
 * @property {boolean} [stuns] Whether the entity can neither move nor act.
 */

/**
 * A change to the tiles of ground that the client holds. The server keeps it supplied with those in view.
 * A cell is a square of the Map's `cell_m`, and cell 0, 0 has its least corner at the origin.
 * @typedef {object} Terrain
 * @property {boolean} [isReset] True if the client is to drop all its tiles first, as on entering, on another map and
 *   after a reload.
 * @property {number} [maxStep] The most that a walker climbs or descends from one cell to the next, in cells.
 * @property {Array<TerrainTile>} [removed] Tiles to drop. Only `column` and `row` are set.
 * @property {Array<TerrainTile>} [added] Tiles to hold.
 */

/**
 * 32 × 32 cells of ground. A cell's index in the tile is 32 × its row + its column.
 * @typedef {object} TerrainTile
 * @property {number} [column] Along X, counted in tiles from the origin.
 * @property {number} [row] Along Z, counted in tiles from the origin.
 * @property {Array<number>} [heights] For each cell, the height of its highest ground in cells, or -32768 if it has
 *   none.
 * @property {string} [letters] For each cell, its letter in a `.map` file, or G or O for other kinds of map. It matters
 *   only for drawing.
 * @property {Array<number>} [lowerLayers] Ground that lies under other ground, as pairs of a cell's index and a height
 *   in cells.
 */

/**
 * The player's cooldowns.
 * @typedef {object} Cooldowns
 * @property {Record<string, string>} [readyMs] When each cooldown group is ready, on the world's clock. That of all
 *   consumable items is "consumables".
 */

/**
 * All the player's items, worn ones included.
 * @typedef {object} Bag
 * @property {Array<Stack>} [stacks] In the order of their ids.
 * @property {number} [size] How many stacks that are not worn it holds.
 * @property {Record<string, Item>} [items] What each of the items is, by id.
 */

/**
 * A kind of item.
 * @typedef {object} Item
 * @property {string} [name] Show it as plain text.
 * @property {number} [maxCount] The most in one stack.
 * @property {string} [slot] The gear slot that it can be worn in, if any.
 * @property {boolean} [isConsumable] Whether `consume` takes it.
 * @property {Record<string, number>} [stats] What wearing it adds.
 */

/**
 * The player's own numbers.
 * @typedef {object} Sheet
 * @property {string} [experience] All that it has earned.
 * @property {string} [nextLevelExperience] The experience at which it gains a level; 0 at the highest.
 * @property {Record<string, number>} [stats] With its level, gear and effects counted, under the names that the world
 *   gives them.
 * @property {Array<Ability>} [abilities] Its abilities: those of its buttons, and then the others.
 * @property {Array<string>} [commands] The names of the scripts' chat commands, without the slash.
 */

/**
 * One of the player's actions.
 * @typedef {object} Ability
 * @property {Button} [button] The button that names it, if it `has_button`.
 * @property {AbilityKind} [kind] What it does.
 * @property {number} [rangeM] How far apart the two bodies may be.
 * @property {string} [cooldownMs] The least time from one use to the next.
 * @property {Record<string, number>} [cost] The resources that each use takes.
 * @property {string} [ammo] The id of the item that each use takes one of, if any.
 * @property {string} [id] For an Order.
 * @property {string} [name] Show it as plain text.
 * @property {string} [description] Show it as plain text.
 * @property {boolean} [hasButton] Whether `button` names it.
 * @property {string} [castMs] How long the player must stand still to use it.
 * @property {number} [radiusM] The radius of its circle, or the length of its cone, if it has either.
 * @property {number} [angleDeg] The width of its cone; 0 if it has none.
 * @property {string} [cooldownGroup] Its key in Cooldowns.
 * @property {boolean} [isAimed] Whether it is used on a target or a point, and not on the player or round it.
 */

/**
 * The player's trade, and who wants one.
 * @typedef {object} Trading
 * @property {number} [with] The entity id of the other player; 0 if there is no trade.
 * @property {Offer} [mine] This side's offer.
 * @property {Offer} [theirs] The other side's, once it has made one.
 * @property {Array<number>} [suitors] The entity ids of the players who have made this one an offer. Make one back to
 *   see theirs.
 * @property {Record<string, Item>} [items] What each of the items in either offer is, by id.
 */

/**
 * One side of a trade.
 * @typedef {object} Offer
 * @property {number} [number] What `accept` names it by.
 * @property {Array<Stack>} [stacks] Each with the count that is offered.
 * @property {boolean} [isAccepted] Whether the other side has accepted it.
 */

/**
 * The player's party.
 * @typedef {object} Party
 * @property {string} [id] 0 if it is in none.
 * @property {Array<string>} [members] Their names. The first leads.
 */

/**
 * The account that has logged in.
 * @typedef {object} Account
 * @property {string} [name] Empty for one of the login service's.
 * @property {AccountKind} [kind] What proves it.
 * @property {string} [secret] Set only when it is new: for a new guest, and whenever a password has been given. Keep it
 *   in place of the password, and log in with it from now on. One that stands for a password lasts 30 days.
 * @property {Array<Character>} [characters] The one last played is first.
 * @property {number} [maxCharacters] How many it may have.
 * @property {Array<string>} [ignored] The names of the characters that it ignores.
 * @property {string} [world] The id of the world that it belongs to. One address may serve several in turn, each with
 *   its own accounts.
 * @property {number} [revision] The revision of this file that the server speaks.
 * @property {number} [maxMessageBytes] The most bytes in one ClientMessage. A longer one ends the connection.
 */

/**
 * One of an account's characters.
 * @typedef {object} Character
 * @property {string} [name] Show it as plain text.
 * @property {string} [class] The id of its class.
 * @property {number} [level] Its level.
 * @property {Record<string, number>} [appearance] What was chosen for it.
 */

/**
 * A character is this connection's.
 * @typedef {object} Accepted
 * @property {string} [name] The name as it was first spelled.
 * @property {string} [secret] The same as in the Account before it.
 */

/**
 * A failed login.
 * @typedef {object} LoginRefused
 * @property {LoginRefusedReason} [reason] For programs.
 * @property {string} [detail] For people.
 */

/**
 * The player's place in the world, and the world's rules.
 * @typedef {object} Entered
 * @property {number} [id] The id of the player's own entity.
 * @property {string} [world] The world's name.
 * @property {Map} [map] The map that the player is on.
 * @property {Point} [position] Where the player is.
 * @property {boolean} [pvp] Whether players can fight each other.
 * @property {number} [tickMs] The time between two ticks.
 * @property {number} [viewRadiusM] Entities come into view at this distance, and leave it 10% farther out.
 * @property {number} [idleTimeoutS] A connection that sends nothing for this long is closed.
 * @property {string} [clockMs] The world's clock. The time of day is `clock_ms` modulo `day_length_ms`, with midnight
 *   at 0.
 * @property {string} [dayLengthMs] The length of a day and a night.
 * @property {number} [zoneSizeM] The side of a zone. A client needs it only to draw the borders.
 * @property {string} [health] The name of the resource at whose end an entity dies.
 * @property {number} [fullRateM] Moves within this distance are sent every tick, those within twice it every second
 *   tick, and the rest every fourth. It is 0 if all are sent every tick.
 */

/**
 * One of the world's maps.
 * @typedef {object} Map
 * @property {string} [id] Its id.
 * @property {Point} [min] The corner with the least X and Z.
 * @property {Point} [max] The corner with the greatest X and Z.
 * @property {number} [cellM] The side of a cell of its terrain, which the HTTP port serves: see docs/browser.md.
 */

/**
 * Answers a ping, at the next tick.
 * @typedef {object} Pong
 * @property {string} [nonce] The number in the ping.
 * @property {string} [clockMs] The world's clock.
 */

/**
 * A move that the player did not walk.
 * @typedef {object} Teleported
 * @property {Map} [map] The map that the player is on now.
 * @property {Point} [position] Where on it.
 */

/**
 * A request that had no effect.
 * @typedef {object} Refused
 * @property {RefusedAction} [action] What was asked.
 * @property {RefusedReason} [reason] For programs.
 * @property {string} [detail] For people.
 */

/**
 * Why the server is closing the connection. The character is saved once any fight that it is in is over.
 * @typedef {object} Goodbye
 * @property {GoodbyeReason} [reason] For programs.
 * @property {string} [detail] For people.
 * @property {number} [version] With REASON_VERSION: the version that the server speaks.
 */

/**
 * Each message by its name.
 * @typedef {object} ByName
 * @property {ClientMessage} ClientMessage
 * @property {MoveInput} MoveInput
 * @property {PetOrder} PetOrder
 * @property {Window} Window
 * @property {Widget} Widget
 * @property {WidgetItemView} WidgetItemView
 * @property {WidgetActionButton} WidgetActionButton
 * @property {WidgetInput} WidgetInput
 * @property {WidgetList} WidgetList
 * @property {WindowAction} WindowAction
 * @property {Talk} Talk
 * @property {Dialogue} Dialogue
 * @property {Choice} Choice
 * @property {Custom} Custom
 * @property {Order} Order
 * @property {Portion} Portion
 * @property {Merge} Merge
 * @property {Proposal} Proposal
 * @property {Hello} Hello
 * @property {Play} Play
 * @property {NewPassword} NewPassword
 * @property {Report} Report
 * @property {Point} Point
 * @property {Animation} Animation
 * @property {Chat} Chat
 * @property {Channels} Channels
 * @property {ServerFrame} ServerFrame
 * @property {Pose} Pose
 * @property {Entity} Entity
 * @property {Zone} Zone
 * @property {Build} Build
 * @property {Vitals} Vitals
 * @property {Cast} Cast
 * @property {ActiveEffect} ActiveEffect
 * @property {Stack} Stack
 * @property {Update} Update
 * @property {Event} Event
 * @property {Swing} Swing
 * @property {Hit} Hit
 * @property {Notice} Notice
 * @property {Catalog} Catalog
 * @property {Effect} Effect
 * @property {Terrain} Terrain
 * @property {TerrainTile} TerrainTile
 * @property {Cooldowns} Cooldowns
 * @property {Bag} Bag
 * @property {Item} Item
 * @property {Sheet} Sheet
 * @property {Ability} Ability
 * @property {Trading} Trading
 * @property {Offer} Offer
 * @property {Party} Party
 * @property {Account} Account
 * @property {Character} Character
 * @property {Accepted} Accepted
 * @property {LoginRefused} LoginRefused
 * @property {Entered} Entered
 * @property {Map} Map
 * @property {Pong} Pong
 * @property {Teleported} Teleported
 * @property {Refused} Refused
 * @property {Goodbye} Goodbye
 */

export {};
