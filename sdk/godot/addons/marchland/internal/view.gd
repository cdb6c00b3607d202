## What the server's frames have said, and the signals for its changes.

## The player was put somewhere at once, so any prediction is void.
signal player_placed

const ChatLine := preload("../chat_line.gd")
const Entities := preload("entities.gd")
const Events := preload("events.gd")
const Ground := preload("ground.gd")
const Json := preload("json.gd")
const Protocol := preload("../protocol.gd")
const Requests := preload("requests.gd")
const ServerClock := preload("server_clock.gd")

var clock := ServerClock.new()
var ground := Ground.new()
var entities: Entities
var account := Protocol.Account.new()
var world := Protocol.Entered.new()
var map := Protocol.Map.new()
var instance := ""
var bag := Protocol.Bag.new()
var sheet := Protocol.Sheet.new()
var party := Protocol.Party.new()
var trade := Protocol.Trading.new()
var dialogue := Protocol.Dialogue.new()
var catalog := Protocol.Catalog.new()
var windows: Dictionary[String, Protocol.ScriptWindow] = {}
var channels: Dictionary[String, bool] = {}
var cooldowns: Dictionary[String, int] = {}
## The tick of the latest frame that had one.
var tick := 0
## What was wrong with the last frame. It is empty if nothing was.
var error := ""

var _events: Events
var _requests: Requests
var _partial_catalog := Protocol.Catalog.new()
var _has_catalog := false


func _init(events: Events, requests: Requests) -> void:
	_events = events
	_requests = requests
	entities = Entities.new(events, clock, ground)


func apply(frame: Protocol.ServerFrame) -> void:
	error = ""
	if frame.tick:
		tick = frame.tick
	var old_player := entities.player
	for notice in frame.notices:
		_apply_notice(notice, frame.tick)
	if frame.tick and world.tick_ms:
		clock.add_sample(tick * world.tick_ms)
	if frame.entered and not world.tick_ms:
		error = "it announces entities before the world"
	if error:
		return
	entities.apply(frame, tick * world.tick_ms)
	error = entities.error
	if entities.player != old_player:
		player_placed.emit()


## Whether this connection has brought all that the game needs to begin.
func is_complete() -> bool:
	return entities.is_player_announced and _has_catalog


## Stops the view where it is until the next connection has filled it again.
func suspend() -> void:
	_has_catalog = false
	entities.is_player_announced = false
	entities.halt()


func clear() -> void:
	entities.clear()
	_remove_tiles(ground.tiles.keys())
	_clear_transient_state()
	if account.revision:
		_replace(&"account", Protocol.Account.new())
	if bag.size or bag.stacks:
		_replace(&"bag", Protocol.Bag.new())
	if world.id:
		_replace(&"sheet", Protocol.Sheet.new())
		_replace(&"catalog", Protocol.Catalog.new())
	world = Protocol.Entered.new()
	map = Protocol.Map.new()
	tick = 0
	_has_catalog = false
	clock.reset()


func _apply_notice(notice: Protocol.Notice, frame_tick: int) -> void:
	match notice.kind:
		Protocol.Notice.Kind.ACCEPTED:
			_clear_transient_state()
		Protocol.Notice.Kind.ENTERED:
			_apply_entered(notice.entered, frame_tick)
		Protocol.Notice.Kind.PONG:
			clock.add_sample(notice.pong.clock_ms)
		Protocol.Notice.Kind.TELEPORTED:
			_place_player(notice.teleported.map, notice.teleported.position)
			_events.push(&"teleported")
		Protocol.Notice.Kind.RELOADED:
			_set_map(notice.reloaded)
		Protocol.Notice.Kind.DONE, Protocol.Notice.Kind.REFUSED:
			_requests.handle_notice(notice)
		Protocol.Notice.Kind.CHAT:
			_apply_chat(notice.chat)
		Protocol.Notice.Kind.ON_SCREEN:
			_events.push(&"announced", [notice.on_screen])
		Protocol.Notice.Kind.INVITED:
			_events.push(&"invited", [notice.invited])
		Protocol.Notice.Kind.CUSTOM:
			_events.push(&"custom_received", [notice.custom.name, Json.parse(notice.custom.json)])
		Protocol.Notice.Kind.ACCOUNT:
			_replace(&"account", notice.account)
		Protocol.Notice.Kind.BAG:
			_replace(&"bag", notice.bag)
		Protocol.Notice.Kind.SHEET:
			_replace(&"sheet", notice.sheet)
		Protocol.Notice.Kind.TRADING:
			_replace(&"trade", notice.trading)
		Protocol.Notice.Kind.PARTY:
			_replace(&"party", notice.party)
		Protocol.Notice.Kind.DIALOGUE:
			_replace(&"dialogue", notice.dialogue)
		Protocol.Notice.Kind.COOLDOWNS:
			_replace(&"cooldowns", notice.cooldowns.ready_ms)
		Protocol.Notice.Kind.CHANNELS:
			_replace(&"channels", notice.channels.can_chat)
		Protocol.Notice.Kind.INSTANCE:
			_replace(&"instance", notice.instance)
		Protocol.Notice.Kind.WINDOW:
			_apply_window(notice.window)
		Protocol.Notice.Kind.CATALOG:
			_apply_catalog(notice.catalog)
		Protocol.Notice.Kind.TERRAIN:
			_apply_terrain(notice.terrain)


## Replaces the member called [param part], and queues the signal that is named after it.
func _replace(part: StringName, value: Variant) -> void:
	set(part, value)
	_events.push("%s_changed" % part)


## Empties what the server sends to a new connection only if it is not empty.
func _clear_transient_state() -> void:
	if trade.with or trade.suitors:
		_replace(&"trade", Protocol.Trading.new())
	if party.id:
		_replace(&"party", Protocol.Party.new())
	if dialogue.npc:
		_replace(&"dialogue", Protocol.Dialogue.new())
	if cooldowns:
		_replace(&"cooldowns", Protocol.Cooldowns.new().ready_ms)
	if channels:
		_replace(&"channels", Protocol.Channels.new().can_chat)
	if instance:
		_replace(&"instance", "")
	for name in windows:
		_events.push_essential(&"window_closed", [name])
	windows.clear()


func _apply_entered(entered: Protocol.Entered, frame_tick: int) -> void:
	if entered.tick_ms == 0:
		error = "its world has ticks of 0 ms"
		return
	world = entered
	@warning_ignore("integer_division")
	tick = frame_tick if frame_tick else entered.clock_ms / entered.tick_ms
	clock.reset()
	clock.add_sample(entered.clock_ms)
	entities.handle_entered(entered)
	_place_player(entered.map, entered.position)


func _place_player(new_map: Protocol.Map, position: Vector3) -> void:
	if new_map:
		_set_map(new_map)
	if entities.player:
		entities.player.reset(tick * world.tick_ms, position, entities.player.newest_heading, false)
		player_placed.emit()


func _set_map(new_map: Protocol.Map) -> void:
	map = new_map
	ground.set_map(map)


func _apply_chat(chat: Protocol.Chat) -> void:
	var line := ChatLine.new()
	line.channel = chat.channel
	line.from = chat.from
	line.to = chat.to
	line.text = chat.text
	_events.push(&"chat_received", [line])


func _apply_window(window: Protocol.ScriptWindow) -> void:
	if window.is_open:
		windows[window.name] = window
		_events.push(&"window_changed", [window])
	elif windows.erase(window.name):
		_events.push_essential(&"window_closed", [window.name])


func _apply_catalog(part: Protocol.Catalog) -> void:
	if part.part == 0:
		_partial_catalog = Protocol.Catalog.new()
	_partial_catalog.items.merge(part.items, true)
	_partial_catalog.abilities.merge(part.abilities, true)
	_partial_catalog.effects.merge(part.effects, true)
	if part.is_last:
		_has_catalog = true
		_replace(&"catalog", _partial_catalog)


func _apply_terrain(change: Protocol.Terrain) -> void:
	ground.max_step = change.max_step
	if change.is_reset:
		_remove_tiles(ground.tiles.keys())
	for tile in change.removed:
		_remove_tiles([Vector2i(tile.column, tile.row)])
	for tile in change.added:
		if not Ground.is_valid_tile(tile):
			error = "the tile at %d, %d does not have 32 by 32 cells" % [tile.column, tile.row]
			return
		_remove_tiles([Vector2i(tile.column, tile.row)])
		ground.add_tile(tile)
		_events.push(&"tile_added", [tile])


func _remove_tiles(keys: Array[Vector2i]) -> void:
	for key in keys:
		if key in ground.tiles:
			_events.push(&"tile_removed", [ground.tiles[key]])
			ground.remove_tile(key)
