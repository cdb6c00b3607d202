# gdlint: disable=max-public-methods
class_name MarchlandClient
extends Node
## A connection to a Marchland server, and the player's view of its world.
##
## [codeblock]
## var client := MarchlandClient.new()
## add_child(client)
## var result := await client.join("ws://127.0.0.1:8080/ws", { name = "Ada" })
## client.go_to(Vector3(145, 0, 120))
## [/codeblock]
## Every request can be awaited for its [MarchlandResult], or called and left to itself. The client works before other
## nodes in each frame, also while the tree is paused. It emits signals only when the view is consistent, and a
## listener may call any method.

@warning_ignore_start("unused_signal")

## [member state] has changed.
signal state_changed(state: State)
## The session has ended for good, other than by [method leave]. A first login that fails only returns its result.
signal disconnected(result: Result)
## An entity has come into view.
signal entity_entered(entity: Entity)
## An entity has left the view.
signal entity_left(entity: Entity)
## Something of an entity other than its position has changed.
signal entity_updated(entity: Entity)
## One of an entity's properties has changed. [param value] is null if it was removed.
signal property_changed(entity: Entity, name: String, value: Variant)
## An entity has begun an action.
signal entity_swung(entity: Entity, swing: Protocol.Swing)
## An entity was hit, missed or healed.
signal entity_hit(entity: Entity, hit: Protocol.Hit)
## An entity's cast has ended without landing.
signal entity_interrupted(entity: Entity)
## An entity has played an animation.
signal entity_animated(entity: Entity, animation: Protocol.EntityAnimation)
## Someone has spoken.
signal chat_received(line: ChatLine)
## There is text to show prominently.
signal announced(text: String)
## The player of this name invites this one to a party.
signal invited(name: String)
## A script has sent a message.
signal custom_received(name: String, value: Variant)
## Something has failed that no request is waiting for, such as a cast that was interrupted.
signal refused(result: Result)
## [member account] has changed.
signal account_changed
## [member bag] has changed.
signal bag_changed
## [member sheet] has changed.
signal sheet_changed
## [member party] has changed.
signal party_changed
## [member trade] has changed.
signal trade_changed
## [member dialogue] has changed.
signal dialogue_changed
## [member channels] has changed.
signal channels_changed
## [member instance] has changed.
signal instance_changed
## [member catalog] has changed.
signal catalog_changed
## A cooldown has begun. See [method cooldown_left_ms].
signal cooldowns_changed
## A trade has been made.
signal trade_completed
## A script's window has opened or changed.
signal window_changed(window: Protocol.ScriptWindow)
## A script's window has closed.
signal window_closed(name: String)
## [member terrain] has a new tile.
signal tile_added(tile: Protocol.TerrainTile)
## [member terrain] has dropped a tile.
signal tile_removed(tile: Protocol.TerrainTile)
## The player was moved at once, perhaps to another map.
signal teleported
## The server disagreed with the predicted position. The difference is being blended in.
signal corrected(distance_m: float)

## The stages of a session.
enum State {
	## There is no session.
	DISCONNECTED,
	## [method join] is under way.
	CONNECTING,
	## The account is logged in, and [method play] chooses a character.
	LOBBY,
	## The player is in the world.
	PLAYING,
	## The connection was lost, and the client is logging in again. The view stands still.
	RESUMING,
}

const ChatLine := preload("chat_line.gd")
const Entity := preload("entity.gd")
const Json := preload("internal/json.gd")
const Platform := preload("internal/platform.gd")
const Protocol := preload("protocol.gd")
const Result := preload("result.gd")
const SecretStore := preload("secret_store.gd")
const Session := preload("internal/session.gd")
const Terrain := preload("terrain.gd")

## Before the game's own nodes, so that they see this frame's positions.
const PROCESS_PRIORITY := -1000

## Where guests' secrets are kept. Replace it before [method join].
var secret_store := SecretStore.new()
## The login service's token for the next reconnection. Set a new one before the old one expires. A session that
## began without a token ignores it.
var token: String:
	get:
		return _session.token
	set(value):
		_session.token = value
## The secret that logs this account in again, as the option [code]secret[/code] of [method join].
var secret: String:
	get:
		return _session.secret
## The stage that the session is in.
var state: State:
	get:
		return _session.state as State
## The player's own entity, or null if the player is not in the world.
var me: Entity:
	get:
		return _session.view.entities.player.entity if _session.view.entities.player else null
## All the entities in view by id, the player's own among them.
var entities: Dictionary[int, Entity]:
	get:
		return _session.view.entities.by_id
## The account and its characters.
var account: Protocol.Account:
	get:
		return _session.view.account
## The world's name and rules.
var world: Protocol.Entered:
	get:
		return _session.view.world
## The map that the player is on.
var map: Protocol.Map:
	get:
		return _session.view.map
## The key of the instance that the player is in. It is empty in the open world.
var instance: String:
	get:
		return _session.view.instance
## All the player's items, worn ones included.
var bag: Protocol.Bag:
	get:
		return _session.view.bag
## The player's experience, stats and abilities.
var sheet: Protocol.Sheet:
	get:
		return _session.view.sheet
## The player's party. Its [code]id[/code] is 0 if there is none.
var party: Protocol.Party:
	get:
		return _session.view.party
## The player's trade. Its [code]with[/code] is 0 if there is none.
var trade: Protocol.Trading:
	get:
		return _session.view.trade
## What an NPC is asking the player. Its [code]npc[/code] is 0 if none is.
var dialogue: Protocol.Dialogue:
	get:
		return _session.view.dialogue
## The scripts' open windows by name.
var windows: Dictionary[String, Protocol.ScriptWindow]:
	get:
		return _session.view.windows
## Whether the player can chat on each channel that it has joined.
var channels: Dictionary[String, bool]:
	get:
		return _session.view.channels
## All the world's items, abilities and effects by id, in the player's language.
var catalog: Protocol.Catalog:
	get:
		return _session.view.catalog
## The ground round the player.
var terrain: Terrain:
	get:
		return _terrain
## The world's clock.
var clock_ms: float:
	get:
		return _session.view.clock.clock_ms
## The time that the last ping took, or 0 while disconnected.
var round_trip_ms: float:
	get:
		return _session.link.round_trip_ms if _session.link else 0.0

var _session: Session
var _terrain: Terrain


## [param platform] replaces the clock and the network in tests.
func _init(platform: Platform = null) -> void:
	process_mode = PROCESS_MODE_ALWAYS
	process_priority = PROCESS_PRIORITY
	_session = Session.new(self, platform if platform else Platform.new())
	_terrain = Terrain.new(_session.view.ground)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE:
		_session.log_out_silently()


func _process(_delta: float) -> void:
	update()


## Reads the connection, moves the entities and emits signals. A client in the scene tree does this in every frame.
func update() -> void:
	_session.update()


## Logs in, and completes once the player is in the world, or in the lobby if it asked for that.
## [br][br]
## [param url] begins with [code]ws://[/code], [code]wss://[/code], [code]tcp://[/code] or [code]tls://[/code]. The
## options are [code]name[/code], [code]password[/code], [code]sign_up[/code], [code]token[/code], [code]secret[/code],
## [code]class[/code], [code]appearance[/code], [code]lobby[/code], [code]invite[/code], [code]language[/code],
## [code]client_version[/code] and [code]certificate[/code]. A name alone joins as a guest.
func join(url: String, options: Dictionary) -> Result:
	return await _session.join(url, options, secret_store)


## Enters the world from the lobby, as one of the account's characters or as a new one. The options for a new one are
## [code]class[/code] and [code]appearance[/code].
func play(character_name: String, options: Dictionary = {}) -> Result:
	return await _session.play(character_name, options)


## Logs out and empties the view. Freeing the client logs out too.
func leave() -> void:
	_session.leave()


## Runs the player for [param delta] seconds, and changes the position of [member me] at once. Call it in every frame
## in which the player may be steering. A [param direction] shorter than 1 is slower, and zero stands still.
## [param heading] is the way to face while running, by default that of travel. To turn on the spot, use [method turn].
func move(direction: Vector3, delta: float, heading := NAN) -> void:
	if not (direction.is_finite() and is_finite(delta)) or is_inf(heading):
		push_error("move() needs finite numbers, not %s" % [[direction, delta, heading]])
	elif _session.state == Session.State.PLAYING:
		_session.predictor.move(direction, maxf(delta, 0.0) * 1000.0, heading)


## The time until the abilities whose [code]cooldown_group[/code] is [param group] are ready, or 0.
func cooldown_left_ms(group: String) -> float:
	var cooldowns := _session.view.cooldowns
	return maxf(0.0, cooldowns[group] - clock_ms) if group in cooldowns else 0.0


## Runs along a route that the server finds. It completes when the run begins.
func go_to(position: Vector3) -> Result:
	var message := Protocol.ClientMessage.new()
	message.go_to = position
	return await _session.request(message)


## Faces a heading, in degrees.
func turn(heading: float) -> Result:
	var message := Protocol.ClientMessage.new()
	message.turn = heading
	return await _session.request(message)


## Shows everyone in view an animation, whose [param id] is from 0 to 255.
func animate(id: int, value := 0.0) -> Result:
	var message := Protocol.ClientMessage.new()
	message.animate = Protocol.EntityAnimation.new()
	message.animate.id = id
	message.animate.value = value
	return await _session.request(message)


## Selects a target. 0 clears it.
func select(entity_id: int) -> Result:
	var message := Protocol.ClientMessage.new()
	message.target = entity_id
	return await _session.request(message)


## Uses one of the sheet's abilities. Without [param target_id], it is for the selected target.
func act(ability_id: String, target_id := 0) -> Result:
	var message := Protocol.ClientMessage.new()
	message.act = Protocol.Order.new()
	message.act.ability = ability_id
	message.act.target = target_id
	return await _session.request(message)


## Uses an ability that has a circle or a cone on a point of the ground.
func act_at(ability_id: String, position: Vector3) -> Result:
	var message := Protocol.ClientMessage.new()
	message.act = Protocol.Order.new()
	message.act.ability = ability_id
	message.act.point = position
	return await _session.request(message)


## Repeats the primary attack until the player moves. Without [param target_id], it is for the selected target.
func auto_attack(target_id := 0) -> Result:
	var message := Protocol.ClientMessage.new()
	message.auto_attack = Protocol.Order.new()
	message.auto_attack.target = target_id
	return await _session.request(message)


## Ends an auto-attack.
func stop_attack() -> Result:
	var message := Protocol.ClientMessage.new()
	message.stop_attack = true
	return await _session.request(message)


## Brings a dead player back to life.
func respawn() -> Result:
	var message := Protocol.ClientMessage.new()
	message.respawn = true
	return await _session.request(message)


## Tells the pet to follow, stay or attack [param target_id], or dismisses it.
func order_pet(order: Protocol.PetOrder.Kind, target_id := 0) -> Result:
	var message := Protocol.ClientMessage.new()
	message.pet_order = Protocol.PetOrder.new()
	message.pet_order.kind = order
	message.pet_order.target = target_id
	return await _session.request(message)


## Wears a stack, in place of whatever is in its slot.
func equip(stack_id: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.equip = stack_id
	return await _session.request(message)


## Puts a worn stack in the bag.
func unequip(stack_id: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.unequip = stack_id
	return await _session.request(message)


## Uses up one of a stack.
func consume(stack_id: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.consume = stack_id
	return await _session.request(message)


## Takes a pile from the ground.
func pick_up(entity_id: int) -> Result:
	var message := Protocol.ClientMessage.new()
	message.pick_up = entity_id
	return await _session.request(message)


## Lays items on the ground.
func drop(stack_id: String, count: int) -> Result:
	var message := Protocol.ClientMessage.new()
	message.drop = _portion(stack_id, count)
	return await _session.request(message)


## Destroys items.
func destroy(stack_id: String, count: int) -> Result:
	var message := Protocol.ClientMessage.new()
	message.destroy = _portion(stack_id, count)
	return await _session.request(message)


## Makes a new stack of part of one.
func split(stack_id: String, count: int) -> Result:
	var message := Protocol.ClientMessage.new()
	message.split = _portion(stack_id, count)
	return await _session.request(message)


## Moves as many items as fit from one stack to another.
func merge(from_id: String, into_id: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.merge = Protocol.Merge.new()
	message.merge.from = from_id
	message.merge.into = into_id
	return await _session.request(message)


## Opens a trade, or replaces this side's offer. Each portion is like [code]{ stack = id, count = 3 }[/code].
func offer_trade(entity_id: int, portions: Array = []) -> Result:
	var message := Protocol.ClientMessage.new()
	message.offer = Protocol.Proposal.new()
	message.offer.with = entity_id
	for portion: Variant in portions:
		var fields: Dictionary = portion if portion is Dictionary else {}
		if fields.get("stack") is not String or fields.get("count") is not int:
			return Result.new("invalid_argument", "a portion needs a String stack and an int count, not %s" % [portion])
		var count: int = fields.count
		message.offer.portions.append(_portion(str(fields.stack), count))
	return await _session.request(message)


## Accepts the offer that [member trade] shows as theirs. It completes when the items have changed hands, or cannot.
func accept_trade() -> Result:
	var message := Protocol.ClientMessage.new()
	message.accept = trade.theirs.number if trade.theirs else 0
	return await _session.request(message)


## Leaves the trade.
func cancel_trade() -> Result:
	var message := Protocol.ClientMessage.new()
	message.cancel_trade = true
	return await _session.request(message)


## Invites a player to the party, or to start one.
func invite(player_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.invite = player_name
	return await _session.request(message)


## Takes up a player's invitation.
func join_party(player_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.join_party = player_name
	return await _session.request(message)


## Removes a player from the party that this one leads.
func kick(player_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.kick = player_name
	return await _session.request(message)


## Leaves the party.
func leave_party() -> Result:
	var message := Protocol.ClientMessage.new()
	message.leave_party = true
	return await _session.request(message)


## Speaks to everyone in view. [code]/name text[/code] runs a script's command.
func say(text: String) -> Result:
	return await _chat(Protocol.Channel.SAY, "", text)


## Speaks to everyone online.
func shout(text: String) -> Result:
	return await _chat(Protocol.Channel.WORLD, "", text)


## Speaks to one player.
func whisper(player_name: String, text: String) -> Result:
	return await _chat(Protocol.Channel.WHISPER, player_name, text)


## Speaks to the party.
func tell_party(text: String) -> Result:
	return await _chat(Protocol.Channel.PARTY, "", text)


## Speaks on one of [member channels].
func tell_channel(channel: String, text: String) -> Result:
	return await _chat(Protocol.Channel.JOINED, channel, text)


## Talks to an NPC or uses an object. Leave [param choice] out to begin.
func talk(entity_id: int, choice := "") -> Result:
	var message := Protocol.ClientMessage.new()
	message.talk = Protocol.Talk.new()
	message.talk.npc = entity_id
	message.talk.choice = choice
	return await _session.request(message)


## Closes the dialogue.
func end_talk() -> Result:
	return await talk(0)


## Presses a button of a script's window. [param values] has the text of its inputs by id.
func press_button(window: String, action: String, values: Dictionary = {}) -> Result:
	var message := Protocol.ClientMessage.new()
	message.window_action = Protocol.WindowAction.new()
	message.window_action.window = window
	message.window_action.action = action
	for id: Variant in values:
		if values[id] is not String and values[id] is not StringName:
			var type := type_string(typeof(values[id]))
			return Result.new("invalid_argument", 'the value of the input "%s" must be text, not %s' % [id, type])
		message.window_action.values[str(id)] = str(values[id])
	return await _session.request(message)


## Closes a script's window.
func close_window(window: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.close_window = window
	return await _session.request(message)


## Sends any value that JSON can hold to a script's [code]on.message[/code].
func send_custom(message_name: String, value: Variant = null) -> Result:
	var error := Json.find_error(value)
	if error:
		return Result.new("invalid_argument", 'the value of "%s" cannot be JSON: %s' % [message_name, error])
	var message := Protocol.ClientMessage.new()
	message.custom = Protocol.Custom.new()
	message.custom.name = message_name
	message.custom.json = Json.stringify(value)
	return await _session.request(message)


## Changes the password, or gives a guest one. A guest's [param old_password] is empty.
func set_password(old_password: String, new_password: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.set_password = Protocol.NewPassword.new()
	message.set_password.old_password = old_password
	message.set_password.new_password = new_password
	return await _session.request(message)


## Deletes one of the account's characters, with its items.
func delete_character(character_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.delete_character = character_name
	return await _session.request(message)


## Stops a character's chat, invitations and offers.
func ignore(player_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.ignore = player_name
	return await _session.request(message)


## Undoes [method ignore].
func unignore(player_name: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.unignore = player_name
	return await _session.request(message)


## Tells the operators about a player.
func report(player_name: String, reason: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.report = Protocol.Report.new()
	message.report.name = player_name
	message.report.reason = reason
	return await _session.request(message)


func _chat(channel: Protocol.Channel, to: String, text: String) -> Result:
	var message := Protocol.ClientMessage.new()
	message.chat = Protocol.Chat.new()
	message.chat.channel = channel
	message.chat.to = to
	message.chat.text = text
	return await _session.request(message)


func _portion(stack_id: String, count: int) -> Protocol.Portion:
	var portion := Protocol.Portion.new()
	portion.stack = stack_id
	portion.count = count
	return portion
