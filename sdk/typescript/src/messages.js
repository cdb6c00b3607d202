// Generated from proto/native.proto by `python -m generate` in sdk/. Do not edit.
// The server's messages as the client's view holds them. Every field is present: a number is 0, a list is
// empty, and a message is null if the server left it out. An enum value that this library does not know is
// "unspecified".

/**
 * Which of the three actions that the player's gear gives it.
 * - `"primary"`: Bare hands, if nothing worn has one.
 * - `"secondary"`: The second.
 * - `"tertiary"`: The third.
 * @typedef {"primary" | "secondary" | "tertiary" | "unspecified"} Button
 */

/**
 * Who hears a line of chat.
 * - `"say"`: Everyone in view. It arrives as an Event of the speaker.
 * - `"world"`: Everyone online. It arrives as a Notice.
 * - `"whisper"`: One player. It arrives as a Notice.
 * - `"party"`: The sender's party. It arrives as a Notice.
 * - `"joined"`: The players that scripts have put in the channel that `to` names. It arrives as a Notice.
 * @typedef {"say" | "world" | "whisper" | "party" | "joined" | "unspecified"} Channel
 */

/**
 * How it went.
 * - `"unspecified"`: One that this client does not know.
 * - `"wounded"`: An ordinary hit.
 * - `"critical"`: A hit of twice the force.
 * - `"blocked"`: A block stopped some or all of it.
 * - `"missed"`: The attacker missed.
 * - `"evaded"`: The entity cannot be harmed just now, or not from there.
 * - `"healed"`: It got health back.
 * @typedef {"unspecified" | "wounded" | "critical" | "blocked" | "missed" | "evaded" | "healed"} HitOutcome
 */

/**
 * What an action does.
 * - `"unspecified"`: One that this client does not know.
 * - `"melee"`: It hits the target.
 * - `"shot"`: It hits the target from afar.
 * - `"reload"`: It refills a clip.
 * - `"block"`: It lessens damage while it lasts.
 * - `"heal"`: It restores health.
 * - `"area"`: It hits all round the target, or round the player.
 * - `"script"`: The world's scripts decide.
 * @typedef {"unspecified" | "melee" | "shot" | "reload" | "block" | "heal" | "area" | "script"} AbilityKind
 */

/**
 * What proves an account.
 * - `"unspecified"`: One that this client does not know.
 * - `"guest"`: Only its secret. A world may choose to delete guests that stay away too long.
 * - `"password"`: A password.
 * - `"token"`: The game's login service.
 * @typedef {"unspecified" | "guest" | "password" | "token"} AccountKind
 */

/**
 * Why a login fails.
 * - `"unspecified"`: A reason that this client does not know.
 * - `"invalid_name"`: The name is empty, too long, or has invisible characters.
 * - `"name_taken"`: The name is another account's, or the secret is missing, wrong or out of date.
 * - `"already_online"`: The character is being played, and this login cannot replace that one; or this connection has
 *   one.
 * - `"invalid_choice"`: The class or the appearance is not on offer.
 * - `"banned"`: An operator has banned the account.
 * - `"wrong_password"`: No account has that name and password.
 * - `"weak_password"`: The password is too short or too long.
 * - `"invalid_token"`: The token is not signed by the login service, is out of date, or lacks a claim; or there is
 *   none, and the world takes only tokens.
 * - `"no_guests"`: The world makes no new guests.
 * - `"no_invite"`: A new account needs an invite code, and this one is missing, wrong or used up.
 * - `"staff_only"`: Only staff are let in just now.
 * - `"old_client"`: `client_version` is too low.
 * - `"too_many_characters"`: The account has as many characters as it may.
 * - `"limit"`: A limit has been reached, which `detail` names. Try again later.
 * - `"not_logged_in"`: Play came before a login.
 * - `"unavailable"`: The server cannot reach its database. Try again later.
 * - `"name_denied"`: The world's scripts do not allow a new account or character that name.
 * - `"replaced"`: The login `is_resuming`, and the player has meanwhile logged in on another client.
 * @typedef {"unspecified" | "invalid_name" | "name_taken" | "already_online" | "invalid_choice" | "banned" |
 *   "wrong_password" | "weak_password" | "invalid_token" | "no_guests" | "no_invite" | "staff_only" | "old_client" |
 *   "too_many_characters" | "limit" | "not_logged_in" | "unavailable" | "name_denied" | "replaced"} LoginRefusedReason
 */

/**
 * The kinds of request.
 * - `"unspecified"`: A kind that this client does not know.
 * - `"move"`: `move_to`, `move_input`, `steer`, `go_to`, `turn` or `show_direction`.
 * - `"animate"`: `animate`.
 * - `"chat"`: `chat`.
 * - `"target"`: `target`.
 * - `"attack"`: `act` or `auto_attack`, perhaps some swings later.
 * - `"respawn"`: `respawn`.
 * - `"item"`: A request from `equip` to `merge`.
 * - `"trade"`: `offer`, `accept` or `cancel_trade`; or the trade has ended by itself.
 * - `"party"`: A request from `invite` to `leave_party`.
 * - `"account"`: A request from `set_password` to `report`.
 * - `"script"`: `talk`, `custom`, a request about a window, or a script's chat command.
 * - `"pet"`: `pet_order`.
 * @typedef {"unspecified" | "move" | "animate" | "chat" | "target" | "attack" | "respawn" | "item" | "trade" | "party"
 *   | "account" | "script" | "pet"} RefusedAction
 */

/**
 * Why a request is refused.
 * - `"unspecified"`: A reason that this client does not know.
 * - `"not_logged_in"`: No Hello has been accepted.
 * - `"not_finite"`: A number was NaN or infinite.
 * - `"unreachable"`: There is no way to the destination.
 * - `"too_far"`: The search for a way gave up; try somewhere nearer.
 * - `"unknown_target"`: No entity in view has that id.
 * - `"not_online"`: Nobody of that name is online.
 * - `"too_long"`: The text is too long.
 * - `"too_fast"`: Too many requests in too short a time. `detail` names the limit.
 * - `"unsupported"`: The server does not know that request or channel.
 * - `"dead"`: The player is dead.
 * - `"not_dead"`: The player is alive.
 * - `"stunned"`: The player is stunned.
 * - `"no_target"`: The action needs a target.
 * - `"not_attackable"`: The target cannot be fought by this player.
 * - `"target_dead"`: The target has no health left.
 * - `"out_of_range"`: The target, the pile or the other player is too far away.
 * - `"no_line_of_sight"`: The terrain is in the way.
 * - `"safe_area"`: The player or the target is in a safe area.
 * - `"no_such_action"`: The player has no ability for that button, or of that id.
 * - `"not_ready"`: The cooldown is not over, or another action is already waiting.
 * - `"cannot_pay"`: The player lacks the resources.
 * - `"no_ammo"`: The bag has none of the ammunition.
 * - `"not_loaded"`: The clip is empty.
 * - `"no_such_item"`: The stack or the pile is not there, or no longer is.
 * - `"bag_full"`: The bag has no room for another stack.
 * - `"bad_count"`: The count is 0 or too large, or the stack is full.
 * - `"wrong_item"`: The item cannot be worn, consumed, merged or offered like that.
 * - `"claimed"`: The pile is its killer's for now.
 * - `"cooling_off"`: The player has only just dropped the pile.
 * - `"busy"`: The disk is slow, or the items kept changing; try again.
 * - `"no_trade"`: There is no trade, or that entity is not another player.
 * - `"offer_changed"`: The other side's offer does not have that number.
 * - `"bad_offer"`: The offer has too many stacks, or one twice.
 * - `"partner_left"`: The other side has left the trade, or could not make it.
 * - `"not_in_party"`: The player, or the one named, is not in the party.
 * - `"not_leader"`: Only the leader invites and kicks.
 * - `"already_in_party"`: The guest is in a party already.
 * - `"party_full"`: The party has 8 members.
 * - `"not_invited"`: That player has not invited this one.
 * - `"littered"`: 32 of the player's drops lie near it already.
 * - `"muted"`: An operator has muted the player.
 * - `"unknown_name"`: No other account has a character of that name.
 * - `"not_yours"`: This account has no character of that name.
 * - `"in_play"`: The character is in the world.
 * - `"list_full"`: The account ignores or has reported as many as it may.
 * - `"wrong_password"`: The old password is wrong.
 * - `"weak_password"`: The new password is too short or too long.
 * - `"no_password"`: The account is the login service's.
 * - `"no_script"`: No script answers to that NPC or name, or that choice is not on offer.
 * - `"script_failed"`: The script has failed, and nothing has changed. The server's log says why.
 * - `"not_json"`: The value of `custom` is not JSON.
 * - `"denied"`: The world's scripts have refused it. `detail` has their reason.
 * - `"interrupted"`: The player moved, or was stunned or killed, before its cast landed.
 * - `"no_pet"`: The player has no living pet.
 * - `"not_offered"`: No such window is open, or it has no such button or input.
 * - `"bound"`: A bound stack cannot be dropped or traded.
 * - `"not_in_channel"`: The player is not in that channel, or may only listen.
 * - `"too_many_instances"`: A warp would open an instance, and the world or the account has its limit of them.
 * - `"outcome_unknown"`: No answer came from the node that runs chat and parties. The request may have been carried
 *   out.
 * - `"superseded"`: Something later took the request's place: a move before a `go_to` had its route, or a second
 *   `accept`.
 * @typedef {"unspecified" | "not_logged_in" | "not_finite" | "unreachable" | "too_far" | "unknown_target" |
 *   "not_online" | "too_long" | "too_fast" | "unsupported" | "dead" | "not_dead" | "stunned" | "no_target" |
 *   "not_attackable" | "target_dead" | "out_of_range" | "no_line_of_sight" | "safe_area" | "no_such_action" |
 *   "not_ready" | "cannot_pay" | "no_ammo" | "not_loaded" | "no_such_item" | "bag_full" | "bad_count" | "wrong_item" |
 *   "claimed" | "cooling_off" | "busy" | "no_trade" | "offer_changed" | "bad_offer" | "partner_left" | "not_in_party" |
 *   "not_leader" | "already_in_party" | "party_full" | "not_invited" | "littered" | "muted" | "unknown_name" |
 *   "not_yours" | "in_play" | "list_full" | "wrong_password" | "weak_password" | "no_password" | "no_script" |
 *   "script_failed" | "not_json" | "denied" | "interrupted" | "no_pet" | "not_offered" | "bound" | "not_in_channel" |
 *   "too_many_instances" | "outcome_unknown" | "superseded"} RefusedReason
 */

/**
 * Why a connection is closed.
 * - `"unspecified"`: A reason that this client does not know.
 * - `"malformed"`: A frame could not be read.
 * - `"version"`: The server does not speak the version in Hello.
 * - `"idle"`: Nothing was received for too long.
 * - `"too_slow"`: The client does not read what it is sent.
 * - `"replaced"`: The character logged in on another connection, or the account's password was changed. A connection in
 *   the lobby learns of that, or of a ban, only at its next request.
 * - `"stopping"`: The server is stopping.
 * - `"kicked"`: An operator has kicked, banned, renamed or deleted the player.
 * - `"limit"`: A limit has been reached, which `detail` names.
 * @typedef {"unspecified" | "malformed" | "version" | "idle" | "too_slow" | "replaced" | "stopping" | "kicked" |
 *   "limit"} GoodbyeReason
 */

/**
 * An interface that a script shows the player. Show all its text as plain text.
 * @typedef {object} Window
 * @property {string} name It replaces any open window of this name.
 * @property {boolean} isOpen False if the window has been closed. Only `name` is set then.
 * @property {string} title It may be empty.
 * @property {Array<Widget>} widgets From top to bottom.
 */

/**
 * One part of a Window. A client leaves out a kind that it does not know.
 * @typedef {object} Widget
 * @property {string | null} text A paragraph.
 * @property {WidgetItemView | null} item An item.
 * @property {WidgetActionButton | null} button A button.
 * @property {WidgetInput | null} input An input.
 * @property {WidgetList | null} list A list.
 */

/**
 * Some number of an item.
 * @typedef {object} WidgetItemView
 * @property {string} item The id of the item.
 * @property {number} count How many.
 * @property {Item | null} details What the item is.
 * @property {string} data As in Stack.
 */

/**
 * A button, which sends a WindowAction.
 * @typedef {object} WidgetActionButton
 * @property {string} text Its label.
 * @property {string} action For WindowAction.
 * @property {boolean} isEnabled The action of a button that is not enabled is refused.
 */

/**
 * A line for the player to type in.
 * @typedef {object} WidgetInput
 * @property {string} id Its key in WindowAction's `values`.
 * @property {string} label It may be empty.
 * @property {string} value What it holds at first.
 */

/**
 * A column or a row of widgets.
 * @typedef {object} WidgetList
 * @property {boolean} isHorizontal True for a row.
 * @property {Array<Widget>} widgets In order.
 */

/**
 * What an NPC is asking the player.
 * @typedef {object} Dialogue
 * @property {number} npc Its id; 0 if there is no dialogue. It closes when the player goes out of range.
 * @property {string} text Show it as plain text.
 * @property {Array<Choice>} choices There may be none.
 */

/**
 * One answer to a Dialogue.
 * @typedef {object} Choice
 * @property {string} id For `talk`.
 * @property {string} text Show it as plain text.
 */

/**
 * A message between a client and the world's scripts.
 * @typedef {object} Custom
 * @property {string} name Which kind it is.
 * @property {string} json Its value, as JSON. Empty is null.
 */

/**
 * A position or a direction.
 * @typedef {object} Point
 * @property {number} x East.
 * @property {number} y Up.
 * @property {number} z North.
 */

/**
 * An animation, or one of its parameters.
 * @typedef {object} Animation
 * @property {number} id 0 to 255. A message with any other is malformed.
 * @property {number} value Any finite number.
 */

/**
 * A line of chat.
 * @typedef {object} Chat
 * @property {Channel} channel Who hears it. The sender always does.
 * @property {string} text At most 1024 bytes. It is relayed as it is, so show it as plain text.
 * @property {string} to The recipient's name, for a whisper. The channel's name, for CHANNEL_JOINED.
 * @property {string} from The sender's name. Set by the server.
 */

/**
 * The channels that scripts have put the player in.
 * @typedef {object} Channels
 * @property {Record<string, boolean>} canChat Whether the player can chat on each, by its name.
 */

/**
 * What has happened since the last frame. Apply its fields in the order in which they are listed here.
 *
 * An entity in view is referred to by its `slot`, a small number that it keeps until it leaves the view.
 * @typedef {object} ServerFrame
 * @property {Array<Notice>} notices What concerns only this player, or does not depend on where it is.
 * @property {Array<number>} steps Changes of Pose, as one record after another. A record is head, dx, dz, then dy if
 *   head & 1, then turn if head & 2 The slot is head >> 2. The differences are zigzag numbers: n stands for (n >> 1) ^
 *   -(n & 1). Add each to that field of the entity's Pose; nothing is rounded, so the sum is always exactly the
 *   server's. A turn replaces two fields: the heading is turn % 360, and the course is turn / 360, rounded down. For
 *   example 22, 3, 64, 450 moves the entity in slot 5 by -2 along X and +32 along Z, and gives it heading 90 and course
 *   1.
 * @property {Array<number>} left The slots of the entities that have left the view.
 * @property {Array<Entity>} entered The entities that have come into view. One is never announced twice without leaving
 *   in between.
 * @property {Array<Update>} updates New values for entities in view.
 * @property {Array<Event>} events Things that entities in view did.
 * @property {number} tick The tick that the frame shows, if Hello `wants_ticks` or the frame has `acknowledged_input`.
 *   It is 0 in a frame with no more than notices and the player's own properties. Tick n is at n × `tick_ms` on the
 *   world's clock.
 * @property {number | null} acknowledgedInput The number of the last MoveInput applied, when that changes. The player's
 *   own Pose, with this frame applied, is the result of that input and of all before it.
 */

/**
 * Where an entity is and how it is moving, in whole numbers.
 * @typedef {object} Pose
 * @property {number} x In 64ths of a metre.
 * @property {number} y In 64ths of a metre.
 * @property {number} z In 64ths of a metre.
 * @property {number} heading The way it faces: 0 to 359 degrees.
 * @property {number} course 0 if it is not moving. Otherwise 1 to 40, and it is moving along heading + 9 × (course - 1)
 *   degrees: 1 is straight ahead, and 21 is backwards.
 */

/**
 * A player, an NPC, an object, or a pile of items on the ground.
 * @typedef {object} Entity
 * @property {number} slot How later frames refer to it.
 * @property {number} id Positive, unique in the world, and the same in every zone. A character gets a new one each time
 *   that it enters.
 * @property {boolean} isPlayer False for an NPC, an object or a pile.
 * @property {string} name Show it as plain text.
 * @property {string} title Shown with the name; often empty.
 * @property {string} template The id of its class, NPC template, object or item.
 * @property {string} race The id of its race; may be empty.
 * @property {Build | null} build What gear, levels and effects change.
 * @property {Pose | null} pose Where it is.
 * @property {number} target The id of the entity that it has selected, or 0.
 * @property {Vitals | null} vitals How it is faring.
 * @property {number} radiusM The radius of its body.
 * @property {number} heightM The height of its body.
 * @property {boolean} isAttackable True for an NPC that players can fight.
 * @property {Record<string, number>} appearance What to draw, under the names that the world gives the parts.
 * @property {Stack | null} pile Set for a pile, which never changes.
 * @property {Zone | null} owner The zone that runs it. That changes nothing for a client, and is only of interest to
 *   developers.
 * @property {boolean} talks True for an NPC or an object that answers `talk`.
 * @property {Record<string, string>} properties The value of each property that everyone sees, as JSON. The player's
 *   own private ones follow in an Update.
 * @property {boolean} isObject True for an object, such as a chest or a door.
 * @property {Point | null} size For an object: the size along X and Z of the ground round it that it blocks, while it
 *   `is_blocking`.
 */

/**
 * One square of a map's grid, counted from the origin.
 * @typedef {object} Zone
 * @property {number} column Along X.
 * @property {number} row Along Z.
 */

/**
 * The part of an entity that gear, levels and effects change.
 * @typedef {object} Build
 * @property {number} level Its level.
 * @property {number} runSpeedMps The fastest that it moves; 0 while it is stunned.
 * @property {Record<string, number>} maxResources The maximum of each resource, such as health, under the names that
 *   the world gives them.
 * @property {Record<string, number>} gear The model in each gear slot.
 */

/**
 * How an entity is faring.
 * @typedef {object} Vitals
 * @property {Record<string, number>} resources What is left of each resource.
 * @property {boolean} isDead An NPC dies a tick or so after its health reaches 0, when its loot and experience are on
 *   disk.
 * @property {number} killer If it is dead, the id of the entity that killed it.
 * @property {Array<string>} effects The ids of the timed effects on it.
 * @property {boolean} isAttacking Whether it is attacking over and over.
 * @property {number} party The id of its party, or 0.
 * @property {string} faction The id of its faction, if it has one.
 * @property {number} petOwner For a pet: the entity id of its owner.
 * @property {Array<ActiveEffect>} effectDetails More about each of `effects`, in the same order.
 * @property {boolean} isBlocking True for an object that blocks walking and sight.
 * @property {Cast | null} cast The cast under way, if there is one.
 */

/**
 * An ability that is being cast.
 * @typedef {object} Cast
 * @property {string} ability The id of the ability.
 * @property {string} name Show it as plain text.
 * @property {number} durationMs How long the whole cast takes.
 * @property {number} endsMs When it lands, on the world's clock.
 */

/**
 * A timed effect on an entity.
 * @typedef {object} ActiveEffect
 * @property {string} id Its id.
 * @property {string} name Show it as plain text.
 * @property {number} stacks At least 1.
 * @property {number} endsMs When it ends, on the world's clock.
 * @property {boolean} isHarmful Whether it is bad for the entity.
 */

/**
 * Some number of one item.
 * @typedef {object} Stack
 * @property {string} id A UUID, which stays the same whoever holds it. A request with anything else in its place is
 *   malformed.
 * @property {string} item The id of the item.
 * @property {number} count At least 1.
 * @property {string} worn The gear slot that it is in; empty in a bag or on the ground.
 * @property {string} data The JSON object that scripts have put on the stack; empty if there is none. Show its `name`
 *   in place of the item's, add its `stats` to the item's, and expect no drop or trade if it has `bound`.
 */

/**
 * Replaces the values that are set.
 * @typedef {object} Update
 * @property {number} slot Whose they are.
 * @property {Pose | null} pose Sent instead of a step to a client that has fallen behind.
 * @property {number | null} target The id of the entity that it has selected, or 0.
 * @property {Build | null} build All of its new build.
 * @property {Vitals | null} vitals All of its new vitals.
 * @property {Zone | null} owner The zone that it has been handed over to.
 * @property {Record<string, string>} properties The properties that have changed, as JSON. `null` removes one.
 * @property {string | null} template The id of the class that a player has changed to.
 */

/**
 * Something that an entity did. A client more than a second behind misses it.
 * @typedef {object} Event
 * @property {number} slot Who did it.
 * @property {Animation | null} animation It played an animation.
 * @property {string | null} said It spoke on the say channel.
 * @property {Swing | null} swing It began an action.
 * @property {Hit | null} hit It was hit, missed or healed.
 * @property {boolean | null} interrupted Its cast has ended without landing. The value means nothing.
 */

/**
 * The start of an action, which takes effect halfway through, or at the end if it is a cast.
 * @typedef {object} Swing
 * @property {Button} button Which of its buttons names the ability, if one does.
 * @property {AbilityKind} kind What that is.
 * @property {number} target The id of the entity that it is for, or 0.
 * @property {number} durationMs How long it takes.
 * @property {string} ability The id of the ability.
 * @property {string} name Show it as plain text.
 * @property {boolean} isCast Whether it has a cast time.
 * @property {Point | null} point The middle of its circle, if it is aimed at the ground.
 * @property {number | null} radiusM The radius of its circle, or the length of its cone, if it has either.
 * @property {number} angleDeg The width of its cone, which points the way that the entity faces; 0 if it has none.
 */

/**
 * What an action, or one second of an effect, did to the entity.
 * @typedef {object} Hit
 * @property {number} attacker The id of the entity that did it, which may be out of view.
 * @property {HitOutcome} outcome How it went.
 * @property {number} amount The damage, or the health restored.
 * @property {number} absorbed The part of the damage that the shield resource took.
 * @property {number} health The entity's health afterwards.
 */

/**
 * One piece of news.
 * @typedef {object} Notice
 * @property {Accepted | null} accepted The login succeeded.
 * @property {LoginRefused | null} loginRefused The login failed; the connection stays open.
 * @property {Entered | null} entered The player is in the world.
 * @property {Pong | null} pong Answers a ping.
 * @property {Point | null} corrected A `move_to` was not legal, or the player was knocked back. The player is here;
 *   carry on from there.
 * @property {Teleported | null} teleported The player was moved, perhaps to another map, and has stopped.
 * @property {Refused | null} refused A request had no effect.
 * @property {Chat | null} chat World chat, party chat or a whisper.
 * @property {string | null} loggedIn A player of this name logged in.
 * @property {string | null} loggedOff A player of this name logged off.
 * @property {string | null} onScreen Text to show prominently.
 * @property {Goodbye | null} goodbye The last thing that the server sends.
 * @property {RefusedAction | null} done An item or account request, or a trade, has been carried out, and no crash
 *   undoes it. Any other request gets this only if it has a `request_id`.
 * @property {Bag | null} bag Sent on entering, and whenever it changes. It is always on disk first.
 * @property {Sheet | null} sheet Sent on entering, and whenever it changes.
 * @property {Trading | null} trading Sent whenever it changes.
 * @property {Party | null} party Sent whenever it changes.
 * @property {string | null} invited The player of this name invites this one to a party.
 * @property {Account | null} account Sent on logging in, and whenever this connection changes it.
 * @property {Dialogue | null} dialogue Sent whenever it changes.
 * @property {Custom | null} custom From a script.
 * @property {Map | null} reloaded The world's files have been reloaded, so its terrain may have changed. This is the
 *   player's map.
 * @property {Cooldowns | null} cooldowns Sent on entering if any is running, and whenever one starts.
 * @property {Window | null} window Sent when a window opens, changes or closes.
 * @property {Channels | null} channels The channels that the player is in have changed.
 * @property {string | null} instance The key of the instance that the player is now in. It is empty once the player is
 *   back in the open world.
 * @property {Catalog | null} catalog Sent if Hello `wants_catalog`.
 * @property {Terrain | null} terrain Sent if Hello `wants_terrain`.
 * @property {number} requestId With `done` or `refused`: the id of the request that it answers, or 0.
 */

/**
 * One part of the list of the world's items, abilities and effects. A large world's comes over several ticks.
 * @typedef {object} Catalog
 * @property {number} part Counted from 0. Part 0 begins a new catalog, which replaces the old one once it is whole.
 * @property {boolean} isLast True if the catalog is whole with this part.
 * @property {Record<string, Item>} items By id.
 * @property {Record<string, Ability>} abilities By id. Their `has_button` is always false, and `range_m` is 0 if it is
 *   the user's own reach.
 * @property {Record<string, Effect>} effects By id.
 */

/**
 * A kind of timed effect.
 * @typedef {object} Effect
 * @property {string} name Show it as plain text.
 * @property {number} durationMs How long it lasts, unless a script says otherwise.
 * @property {number} maxStacks The most stacks that an entity can have.
 * @property {boolean} isHarmful Whether it is bad for the entity.
 * @property {Record<string, number>} stats What each stack adds.
 * @property {number} speed A multiple of the run speed.
 * @property {boolean} stuns Whether the entity can neither move nor act.
 */

/**
 * A change to the tiles of ground that the client holds. The server keeps it supplied with those in view.
 * A cell is a square of the Map's `cell_m`, and cell 0, 0 has its least corner at the origin.
 * @typedef {object} Terrain
 * @property {boolean} isReset True if the client is to drop all its tiles first, as on entering, on another map and
 *   after a reload.
 * @property {number} maxStep The most that a walker climbs or descends from one cell to the next, in cells.
 * @property {Array<TerrainTile>} removed Tiles to drop. Only `column` and `row` are set.
 * @property {Array<TerrainTile>} added Tiles to hold.
 */

/**
 * 32 × 32 cells of ground. A cell's index in the tile is 32 × its row + its column.
 * @typedef {object} TerrainTile
 * @property {number} column Along X, counted in tiles from the origin.
 * @property {number} row Along Z, counted in tiles from the origin.
 * @property {Array<number>} heights For each cell, the height of its highest ground in cells, or -32768 if it has none.
 * @property {string} letters For each cell, its letter in a `.map` file, or G or O for other kinds of map. It matters
 *   only for drawing.
 * @property {Array<number>} lowerLayers Ground that lies under other ground, as pairs of a cell's index and a height in
 *   cells.
 */

/**
 * The player's cooldowns.
 * @typedef {object} Cooldowns
 * @property {Record<string, number>} readyMs When each cooldown group is ready, on the world's clock. That of all
 *   consumable items is "consumables".
 */

/**
 * All the player's items, worn ones included.
 * @typedef {object} Bag
 * @property {Array<Stack>} stacks In the order of their ids.
 * @property {number} size How many stacks that are not worn it holds.
 * @property {Record<string, Item>} items What each of the items is, by id.
 */

/**
 * A kind of item.
 * @typedef {object} Item
 * @property {string} name Show it as plain text.
 * @property {number} maxCount The most in one stack.
 * @property {string} slot The gear slot that it can be worn in, if any.
 * @property {boolean} isConsumable Whether `consume` takes it.
 * @property {Record<string, number>} stats What wearing it adds.
 */

/**
 * The player's own numbers.
 * @typedef {object} Sheet
 * @property {number} experience All that it has earned.
 * @property {number} nextLevelExperience The experience at which it gains a level; 0 at the highest.
 * @property {Record<string, number>} stats With its level, gear and effects counted, under the names that the world
 *   gives them.
 * @property {Array<Ability>} abilities Its abilities: those of its buttons, and then the others.
 * @property {Array<string>} commands The names of the scripts' chat commands, without the slash.
 */

/**
 * One of the player's actions.
 * @typedef {object} Ability
 * @property {Button} button The button that names it, if it `has_button`.
 * @property {AbilityKind} kind What it does.
 * @property {number} rangeM How far apart the two bodies may be.
 * @property {number} cooldownMs The least time from one use to the next.
 * @property {Record<string, number>} cost The resources that each use takes.
 * @property {string} ammo The id of the item that each use takes one of, if any.
 * @property {string} id For an Order.
 * @property {string} name Show it as plain text.
 * @property {string} description Show it as plain text.
 * @property {boolean} hasButton Whether `button` names it.
 * @property {number} castMs How long the player must stand still to use it.
 * @property {number | null} radiusM The radius of its circle, or the length of its cone, if it has either.
 * @property {number} angleDeg The width of its cone; 0 if it has none.
 * @property {string} cooldownGroup Its key in Cooldowns.
 * @property {boolean} isAimed Whether it is used on a target or a point, and not on the player or round it.
 */

/**
 * The player's trade, and who wants one.
 * @typedef {object} Trading
 * @property {number} with The entity id of the other player; 0 if there is no trade.
 * @property {Offer | null} mine This side's offer.
 * @property {Offer | null} theirs The other side's, once it has made one.
 * @property {Array<number>} suitors The entity ids of the players who have made this one an offer. Make one back to see
 *   theirs.
 * @property {Record<string, Item>} items What each of the items in either offer is, by id.
 */

/**
 * One side of a trade.
 * @typedef {object} Offer
 * @property {number} number What `accept` names it by.
 * @property {Array<Stack>} stacks Each with the count that is offered.
 * @property {boolean} isAccepted Whether the other side has accepted it.
 */

/**
 * The player's party.
 * @typedef {object} Party
 * @property {number} id 0 if it is in none.
 * @property {Array<string>} members Their names. The first leads.
 */

/**
 * The account that has logged in.
 * @typedef {object} Account
 * @property {string} name Empty for one of the login service's.
 * @property {AccountKind} kind What proves it.
 * @property {string} secret Set only when it is new: for a new guest, and whenever a password has been given. Keep it
 *   in place of the password, and log in with it from now on. One that stands for a password lasts 30 days.
 * @property {Array<Character>} characters The one last played is first.
 * @property {number} maxCharacters How many it may have.
 * @property {Array<string>} ignored The names of the characters that it ignores.
 * @property {string} world The id of the world that it belongs to. One address may serve several in turn, each with its
 *   own accounts.
 * @property {number} revision The revision of this file that the server speaks.
 * @property {number} maxMessageBytes The most bytes in one ClientMessage. A longer one ends the connection.
 */

/**
 * One of an account's characters.
 * @typedef {object} Character
 * @property {string} name Show it as plain text.
 * @property {string} class The id of its class.
 * @property {number} level Its level.
 * @property {Record<string, number>} appearance What was chosen for it.
 */

/**
 * A character is this connection's.
 * @typedef {object} Accepted
 * @property {string} name The name as it was first spelled.
 * @property {string} secret The same as in the Account before it.
 */

/**
 * A failed login.
 * @typedef {object} LoginRefused
 * @property {LoginRefusedReason} reason For programs.
 * @property {string} detail For people.
 */

/**
 * The player's place in the world, and the world's rules.
 * @typedef {object} Entered
 * @property {number} id The id of the player's own entity.
 * @property {string} world The world's name.
 * @property {Map | null} map The map that the player is on.
 * @property {Point | null} position Where the player is.
 * @property {boolean} pvp Whether players can fight each other.
 * @property {number} tickMs The time between two ticks.
 * @property {number} viewRadiusM Entities come into view at this distance, and leave it 10% farther out.
 * @property {number} idleTimeoutS A connection that sends nothing for this long is closed.
 * @property {number} clockMs The world's clock. The time of day is `clock_ms` modulo `day_length_ms`, with midnight at
 *   0.
 * @property {number} dayLengthMs The length of a day and a night.
 * @property {number} zoneSizeM The side of a zone. A client needs it only to draw the borders.
 * @property {string} health The name of the resource at whose end an entity dies.
 * @property {number} fullRateM Moves within this distance are sent every tick, those within twice it every second tick,
 *   and the rest every fourth. It is 0 if all are sent every tick.
 */

/**
 * One of the world's maps.
 * @typedef {object} Map
 * @property {string} id Its id.
 * @property {Point | null} min The corner with the least X and Z.
 * @property {Point | null} max The corner with the greatest X and Z.
 * @property {number} cellM The side of a cell of its terrain, which the HTTP port serves: see docs/browser.md.
 */

/**
 * Answers a ping, at the next tick.
 * @typedef {object} Pong
 * @property {number} nonce The number in the ping.
 * @property {number} clockMs The world's clock.
 */

/**
 * A move that the player did not walk.
 * @typedef {object} Teleported
 * @property {Map | null} map The map that the player is on now.
 * @property {Point | null} position Where on it.
 */

/**
 * A request that had no effect.
 * @typedef {object} Refused
 * @property {RefusedAction} action What was asked.
 * @property {RefusedReason} reason For programs.
 * @property {string} detail For people.
 */

/**
 * Why the server is closing the connection. The character is saved once any fight that it is in is over.
 * @typedef {object} Goodbye
 * @property {GoodbyeReason} reason For programs.
 * @property {string} detail For people.
 * @property {number} version With REASON_VERSION: the version that the server speaks.
 */

/**
 * Each message by its name.
 * @typedef {object} ByName
 * @property {Window} Window
 * @property {Widget} Widget
 * @property {WidgetItemView} WidgetItemView
 * @property {WidgetActionButton} WidgetActionButton
 * @property {WidgetInput} WidgetInput
 * @property {WidgetList} WidgetList
 * @property {Dialogue} Dialogue
 * @property {Choice} Choice
 * @property {Custom} Custom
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
