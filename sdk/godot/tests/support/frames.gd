## Builds the frames that a server would send.

const Protocol := preload("res://addons/marchland/protocol.gd")
const WireWriter := preload("res://addons/marchland/internal/wire_writer.gd")

const TICK_MS := 100
const RUN_SPEED_MPS := 5.0
const START := Vector3(4.5, 0, 4.5)


## Sets the fields of a message by name.
static func fill(message: Object, fields: Dictionary) -> Variant:
	for name: String in fields:
		assert(name in message, "There is no field %s" % name)
		var current: Variant = message.get(name)
		if current is Array:
			var list: Array = current
			var elements: Array = fields[name]
			list.assign(elements)
		elif current is Dictionary:
			var target: Dictionary = current
			var entries: Dictionary = fields[name]
			target.assign(entries)
		else:
			message.set(name, fields[name])
	return message


static func frame(fields: Dictionary) -> Protocol.ServerFrame:
	return fill(Protocol.ServerFrame.new(), fields)


## A frame with one notice for each dictionary of fields.
static func notices(list: Array[Dictionary]) -> Protocol.ServerFrame:
	var result := Protocol.ServerFrame.new()
	for fields in list:
		result.notices.append(fill(Protocol.Notice.new(), fields))
	return result


static func account(fields := {}) -> Protocol.Account:
	return fill(Protocol.Account.new(), fields.merged({name = "Ada", kind = Protocol.Account.Kind.GUEST, revision = 1}))


static func map() -> Protocol.Map:
	return fill(Protocol.Map.new(), {id = "vale", min = Vector3(-500, 0, -500), max = Vector3(500, 0, 500), cell_m = 1})


## All of a login in one frame. The player has slot 0.
static func welcome(id := 1, others: Array[Protocol.Entity] = [], world := {}) -> Protocol.ServerFrame:
	var rules := world.merged({id = id, map = map(), position = START, tick_ms = TICK_MS, idle_timeout_s = 30})
	var result := notices(
		[
			{account = account()},
			{accepted = fill(Protocol.Accepted.new(), {name = "Ada"})},
			{entered = fill(Protocol.Entered.new(), rules)},
			{catalog = fill(Protocol.Catalog.new(), {is_last = true})},
			{terrain = fill(Protocol.Terrain.new(), {is_reset = true, added = [tile([])]})},
		]
	)
	result.entered.append_array(others)
	result.entered.append(entity(0, id, "Ada", START, {is_player = true}))
	return result


static func entity(slot: int, id: int, name: String, position := Vector3.ZERO, fields := {}) -> Protocol.Entity:
	var build: Protocol.Build = fill(Protocol.Build.new(), {run_speed_mps = RUN_SPEED_MPS})
	var given := {slot = slot, id = id, name = name, template = name.to_lower(), pose = pose(position), build = build}
	return fill(Protocol.Entity.new(), fields.merged(given))


static func pose(position: Vector3) -> Protocol.Pose:
	var units := to_units(position)
	return fill(Protocol.Pose.new(), {x = units.x, y = units.y, z = units.z})


static func to_units(position: Vector3) -> Vector3i:
	return Vector3i((position * 64.0).round())


## One record of `steps`. A negative [param turn] is left out.
static func step(slot: int, from: Vector3, to: Vector3, turn := -1) -> PackedInt64Array:
	var change := to_units(to) - to_units(from)
	var head := slot << 2 | int(change.y != 0) | int(turn >= 0) << 1
	var record: PackedInt64Array = [head, WireWriter.to_zigzag(change.x), WireWriter.to_zigzag(change.z)]
	if change.y != 0:
		record.append(WireWriter.to_zigzag(change.y))
	if turn >= 0:
		record.append(turn)
	return record


## The tile at the origin, with one text for each row. `#` is a wall and a digit is a height. The rest is at 0.
static func tile(rows: Array[String]) -> Protocol.TerrainTile:
	var result := Protocol.TerrainTile.new()
	result.heights.resize(32 * 32)
	for z in rows.size():
		for x in rows[z].length():
			result.heights[32 * z + x] = -32768 if rows[z][x] == "#" else rows[z][x].to_int()
	return result


static func done(request_id: int, action := Protocol.Refused.Action.CHAT) -> Protocol.ServerFrame:
	return notices([{done = action, request_id = request_id}])


static func goodbye(reason: Protocol.Goodbye.Reason, version := 0) -> Protocol.ServerFrame:
	return notices([{goodbye = fill(Protocol.Goodbye.new(), {reason = reason, version = version, detail = "Bye"})}])


static func login_refused(reason: Protocol.LoginRefused.Reason) -> Protocol.ServerFrame:
	return notices([{login_refused = fill(Protocol.LoginRefused.new(), {reason = reason})}])
