# Generated from proto/native.proto by `python -m generate` in sdk/. Do not edit.
# gdlint: disable=max-file-lines
class_name MarchlandProtocol
## The messages and enums of Marchland's native protocol.
##
## A message that is absent is null, and a Point is a [Vector3]. An enum may hold a value that is not listed here.

@warning_ignore_start("shadowed_global_identifier")

## Which of the three actions that the player's gear gives it.
enum GearButton {
	## Bare hands, if nothing worn has one.
	PRIMARY = 0,
	## The second.
	SECONDARY = 1,
	## The third.
	TERTIARY = 2,
}

## Who hears a line of chat.
enum Channel {
	## Everyone in view. It arrives as an Event of the speaker.
	SAY = 0,
	## Everyone online. It arrives as a Notice.
	WORLD = 1,
	## One player. It arrives as a Notice.
	WHISPER = 2,
	## The sender's party. It arrives as a Notice.
	PARTY = 3,
	## The players that scripts have put in the channel that `to` names. It arrives as a Notice.
	JOINED = 4,
}

const WireReader := preload("internal/wire_reader.gd")
const WireWriter := preload("internal/wire_writer.gd")


## One request from the client.
class ClientMessage:
	## The values of [member kind].
	enum Kind {
		NONE = 0,
		HELLO = 1,
		PING = 2,
		MOVE_TO = 3,
		STEER = 4,
		GO_TO = 5,
		TURN = 6,
		SHOW_DIRECTION = 7,
		ANIMATE = 8,
		CHAT = 9,
		TARGET = 10,
		ACT = 11,
		AUTO_ATTACK = 12,
		STOP_ATTACK = 13,
		RESPAWN = 14,
		EQUIP = 15,
		UNEQUIP = 16,
		CONSUME = 17,
		PICK_UP = 18,
		DROP = 19,
		DESTROY = 20,
		SPLIT = 21,
		MERGE = 22,
		OFFER = 23,
		ACCEPT = 24,
		CANCEL_TRADE = 25,
		INVITE = 26,
		JOIN_PARTY = 27,
		KICK = 28,
		LEAVE_PARTY = 29,
		KEEP_ALIVE = 30,
		LOG_OUT = 31,
		PLAY = 32,
		SET_PASSWORD = 33,
		DELETE_CHARACTER = 34,
		IGNORE = 35,
		UNIGNORE = 36,
		REPORT = 37,
		TALK = 38,
		CUSTOM = 39,
		WINDOW_ACTION = 40,
		CLOSE_WINDOW = 41,
		PET_ORDER = 42,
		MOVE_INPUT = 43,
	}

	## Which field is set.
	var kind := Kind.NONE
	## Logs in.
	var hello: Hello:
		set(value):
			hello = value
			kind = Kind.HELLO
	## Asks for a Pong with the same number. Allowed at any time.
	var ping: int:
		set(value):
			ping = value
			kind = Kind.PING
	## "I am here now", from a client that moves itself; send it about once a tick. If the player could not have run
	## there, the server keeps its own position and sends `corrected`. Unused running time is banked for 3 s, so late or
	## bunched positions are fine. Y is passed on if it is near the ground.
	var move_to: Vector3:
		set(value):
			move_to = value
			kind = Kind.MOVE_TO
	## The server runs the player this way, sliding along walls, until the next movement command. A length below 1 is
	## slower, and zero stops. Y is ignored.
	var steer: Vector3:
		set(value):
			steer = value
			kind = Kind.STEER
	## The server finds a route and runs the player along it. Y only picks among layers of ground.
	var go_to: Vector3:
		set(value):
			go_to = value
			kind = Kind.GO_TO
	## Faces this heading.
	var turn: float:
		set(value):
			turn = value
			kind = Kind.TURN
	## With `move_to`: tells observers which way the player is moving. Zero means stopped.
	var show_direction: Vector3:
		set(value):
			show_direction = value
			kind = Kind.SHOW_DIRECTION
	## Shown to everyone in view. Its meaning is the game's own.
	var animate: EntityAnimation:
		set(value):
			animate = value
			kind = Kind.ANIMATE
	## Says something.
	var chat: Chat:
		set(value):
			chat = value
			kind = Kind.CHAT
	## Selects the entity in view that has this id. 0 clears the selection.
	var target: int:
		set(value):
			target = value
			kind = Kind.TARGET
	## Uses an action once: now, or straight after the swing under way. One can wait like that.
	var act: Order:
		set(value):
			act = value
			kind = Kind.ACT
	## Stops the player, and keeps using an action until it moves, selects another target, or cannot go on.
	var auto_attack: Order:
		set(value):
			auto_attack = value
			kind = Kind.AUTO_ATTACK
	## Ends an auto-attack. The value is ignored.
	var stop_attack: bool:
		set(value):
			stop_attack = value
			kind = Kind.STOP_ATTACK
	## Brings a dead player back at the start. The value is ignored.
	var respawn: bool:
		set(value):
			respawn = value
			kind = Kind.RESPAWN
	## Wears the stack with this id, in place of whatever is in its slot.
	var equip: String:
		set(value):
			equip = value
			kind = Kind.EQUIP
	## Puts the worn stack with this id in the bag.
	var unequip: String:
		set(value):
			unequip = value
			kind = Kind.UNEQUIP
	## Uses up one of the stack with this id.
	var consume: String:
		set(value):
			consume = value
			kind = Kind.CONSUME
	## Takes all of the pile that has this entity id.
	var pick_up: int:
		set(value):
			pick_up = value
			kind = Kind.PICK_UP
	## Lays items on the ground in front of the player.
	var drop: Portion:
		set(value):
			drop = value
			kind = Kind.DROP
	## Destroys items.
	var destroy: Portion:
		set(value):
			destroy = value
			kind = Kind.DESTROY
	## Makes a new stack of part of one.
	var split: Portion:
		set(value):
			split = value
			kind = Kind.SPLIT
	## Moves as many as fit from one stack to another.
	var merge: Merge:
		set(value):
			merge = value
			kind = Kind.MERGE
	## Opens a trade, or replaces this side's offer. Either undoes both sides' acceptance.
	var offer: Proposal:
		set(value):
			offer = value
			kind = Kind.OFFER
	## Accepts the other side's offer that has this `number`. When both have, the trade is answered like an item
	## request.
	var accept: int:
		set(value):
			accept = value
			kind = Kind.ACCEPT
	## Leaves the trade. The value is ignored.
	var cancel_trade: bool:
		set(value):
			cancel_trade = value
			kind = Kind.CANCEL_TRADE
	## Invites the player of this name to the sender's party, or to start one.
	var invite: String:
		set(value):
			invite = value
			kind = Kind.INVITE
	## Takes up the invitation of the player of this name.
	var join_party: String:
		set(value):
			join_party = value
			kind = Kind.JOIN_PARTY
	## Removes the player of this name from the party that the sender leads.
	var kick: String:
		set(value):
			kick = value
			kind = Kind.KICK
	## Leaves the party. The value is ignored.
	var leave_party: bool:
		set(value):
			leave_party = value
			kind = Kind.LEAVE_PARTY
	## Keeps the connection from being idle, and is not answered. The value is ignored.
	var keep_alive: bool:
		set(value):
			keep_alive = value
			kind = Kind.KEEP_ALIVE
	## Ends the connection. The player leaves the world as soon as any fight is over. The value is ignored.
	var log_out: bool:
		set(value):
			log_out = value
			kind = Kind.LOG_OUT
	## From the lobby: enters the world. It is answered like Hello.
	var play: Play:
		set(value):
			play = value
			kind = Kind.PLAY
	## Changes the password, or gives a guest one. The account's other connections and secrets end.
	var set_password: NewPassword:
		set(value):
			set_password = value
			kind = Kind.SET_PASSWORD
	## Deletes the account's character of this name, with its items. It must not be in the world.
	var delete_character: String:
		set(value):
			delete_character = value
			kind = Kind.DELETE_CHARACTER
	## Stops the chat, invitations and offers of the character of this name. An account ignores up to 100.
	var ignore: String:
		set(value):
			ignore = value
			kind = Kind.IGNORE
	## Undoes that.
	var unignore: String:
		set(value):
			unignore = value
			kind = Kind.UNIGNORE
	## Tells the operators about a player. An account has up to 20 reports open, one about each character.
	var report: Report:
		set(value):
			report = value
			kind = Kind.REPORT
	## Talks to an NPC, answers it, or stops.
	var talk: Talk:
		set(value):
			talk = value
			kind = Kind.TALK
	## A message of the game's own.
	var custom: Custom:
		set(value):
			custom = value
			kind = Kind.CUSTOM
	## Presses a button of an open Window. It is answered like `talk`.
	var window_action: WindowAction:
		set(value):
			window_action = value
			kind = Kind.WINDOW_ACTION
	## Closes the Window of this name. It is answered like `talk`.
	var close_window: String:
		set(value):
			close_window = value
			kind = Kind.CLOSE_WINDOW
	## Tells the player's pet what to do. It is answered only if it is refused.
	var pet_order: PetOrder:
		set(value):
			pet_order = value
			kind = Kind.PET_ORDER
	## One numbered movement input, from a client that predicts its own movement.
	var move_input: MoveInput:
		set(value):
			move_input = value
			kind = Kind.MOVE_INPUT
	## If it is not 0, the request gets exactly one `done` or Refused, in a Notice with this `request_id`. `hello`,
	## `play`, `ping`, `keep_alive`, `log_out` and `move_input` have answers of their own, and ignore it.
	##
	## The answer comes after the frames that show what the request has changed. For `go_to`, `done` means that a route
	## was found, for `act` that the action has begun or is waiting for the swing under way, and for `accept` that the
	## trade is made.
	var request_id: int

	## Returns null if the bytes are not such a message.
	static func decode(bytes: PackedByteArray) -> ClientMessage:
		var reader := WireReader.new(bytes)
		var message := read(reader)
		return null if reader.has_failed else message

	static func read(reader: WireReader) -> ClientMessage:
		var message := ClientMessage.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.hello = Hello.read(reader)
				16:
					message.ping = reader.read_varint()
				26:
					message.move_to = reader.read_point()
				34:
					message.steer = reader.read_point()
				42:
					message.go_to = reader.read_point()
				53:
					message.turn = reader.read_float()
				58:
					message.show_direction = reader.read_point()
				66:
					message.animate = EntityAnimation.read(reader)
				74:
					message.chat = Chat.read(reader)
				80:
					message.target = reader.read_varint()
				90:
					message.act = Order.read(reader)
				98:
					message.auto_attack = Order.read(reader)
				104:
					message.stop_attack = reader.read_bool()
				112:
					message.respawn = reader.read_bool()
				122:
					message.equip = reader.read_string()
				130:
					message.unequip = reader.read_string()
				138:
					message.consume = reader.read_string()
				144:
					message.pick_up = reader.read_varint()
				154:
					message.drop = Portion.read(reader)
				162:
					message.destroy = Portion.read(reader)
				170:
					message.split = Portion.read(reader)
				178:
					message.merge = Merge.read(reader)
				186:
					message.offer = Proposal.read(reader)
				192:
					message.accept = reader.read_varint()
				200:
					message.cancel_trade = reader.read_bool()
				210:
					message.invite = reader.read_string()
				218:
					message.join_party = reader.read_string()
				226:
					message.kick = reader.read_string()
				232:
					message.leave_party = reader.read_bool()
				240:
					message.keep_alive = reader.read_bool()
				248:
					message.log_out = reader.read_bool()
				258:
					message.play = Play.read(reader)
				266:
					message.set_password = NewPassword.read(reader)
				274:
					message.delete_character = reader.read_string()
				282:
					message.ignore = reader.read_string()
				290:
					message.unignore = reader.read_string()
				298:
					message.report = Report.read(reader)
				306:
					message.talk = Talk.read(reader)
				314:
					message.custom = Custom.read(reader)
				322:
					message.window_action = WindowAction.read(reader)
				330:
					message.close_window = reader.read_string()
				338:
					message.pet_order = PetOrder.read(reader)
				346:
					message.move_input = MoveInput.read(reader)
				800:
					message.request_id = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if kind == Kind.HELLO:
			writer.write_bytes(1, hello.encode())
		if kind == Kind.PING:
			writer.write_varint(2, ping)
		if kind == Kind.MOVE_TO:
			writer.write_point(3, move_to)
		if kind == Kind.STEER:
			writer.write_point(4, steer)
		if kind == Kind.GO_TO:
			writer.write_point(5, go_to)
		if kind == Kind.TURN:
			writer.write_float(6, turn)
		if kind == Kind.SHOW_DIRECTION:
			writer.write_point(7, show_direction)
		if kind == Kind.ANIMATE:
			writer.write_bytes(8, animate.encode())
		if kind == Kind.CHAT:
			writer.write_bytes(9, chat.encode())
		if kind == Kind.TARGET:
			writer.write_varint(10, target)
		if kind == Kind.ACT:
			writer.write_bytes(11, act.encode())
		if kind == Kind.AUTO_ATTACK:
			writer.write_bytes(12, auto_attack.encode())
		if kind == Kind.STOP_ATTACK:
			writer.write_bool(13, stop_attack)
		if kind == Kind.RESPAWN:
			writer.write_bool(14, respawn)
		if kind == Kind.EQUIP:
			writer.write_string(15, equip)
		if kind == Kind.UNEQUIP:
			writer.write_string(16, unequip)
		if kind == Kind.CONSUME:
			writer.write_string(17, consume)
		if kind == Kind.PICK_UP:
			writer.write_varint(18, pick_up)
		if kind == Kind.DROP:
			writer.write_bytes(19, drop.encode())
		if kind == Kind.DESTROY:
			writer.write_bytes(20, destroy.encode())
		if kind == Kind.SPLIT:
			writer.write_bytes(21, split.encode())
		if kind == Kind.MERGE:
			writer.write_bytes(22, merge.encode())
		if kind == Kind.OFFER:
			writer.write_bytes(23, offer.encode())
		if kind == Kind.ACCEPT:
			writer.write_varint(24, accept)
		if kind == Kind.CANCEL_TRADE:
			writer.write_bool(25, cancel_trade)
		if kind == Kind.INVITE:
			writer.write_string(26, invite)
		if kind == Kind.JOIN_PARTY:
			writer.write_string(27, join_party)
		if kind == Kind.KICK:
			writer.write_string(28, kick)
		if kind == Kind.LEAVE_PARTY:
			writer.write_bool(29, leave_party)
		if kind == Kind.KEEP_ALIVE:
			writer.write_bool(30, keep_alive)
		if kind == Kind.LOG_OUT:
			writer.write_bool(31, log_out)
		if kind == Kind.PLAY:
			writer.write_bytes(32, play.encode())
		if kind == Kind.SET_PASSWORD:
			writer.write_bytes(33, set_password.encode())
		if kind == Kind.DELETE_CHARACTER:
			writer.write_string(34, delete_character)
		if kind == Kind.IGNORE:
			writer.write_string(35, ignore)
		if kind == Kind.UNIGNORE:
			writer.write_string(36, unignore)
		if kind == Kind.REPORT:
			writer.write_bytes(37, report.encode())
		if kind == Kind.TALK:
			writer.write_bytes(38, talk.encode())
		if kind == Kind.CUSTOM:
			writer.write_bytes(39, custom.encode())
		if kind == Kind.WINDOW_ACTION:
			writer.write_bytes(40, window_action.encode())
		if kind == Kind.CLOSE_WINDOW:
			writer.write_string(41, close_window)
		if kind == Kind.PET_ORDER:
			writer.write_bytes(42, pet_order.encode())
		if kind == Kind.MOVE_INPUT:
			writer.write_bytes(43, move_input.encode())
		if request_id:
			writer.write_varint(100, request_id)
		return writer.bytes


## A short move that the client has already shown. Send one for each tick of running, and one on stopping.
##
## The server moves the player from where it has it, as far as the run speed and the terrain allow, and gives the number
## back as ServerFrame's `acknowledged_input`. Unused running time is banked as for `move_to`.
class MoveInput:
	## Any number. Inputs are applied in the order in which they are sent.
	var number: int
	## The move in metres, after the client's own collisions. Y is ignored.
	var offset: Vector3:
		set(value):
			offset = value
			has_offset = true
	## Whether [member offset] is set.
	var has_offset: bool
	## The way that the player faces.
	var heading: float
	## True if the player stands still after this move. With no offset, it leaves the heading and any route alone.
	var stops: bool
	## The last `tick` that the client had received. An input from before a teleport moves nothing.
	var last_received_tick: int

	static func read(reader: WireReader) -> MoveInput:
		var message := MoveInput.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.number = reader.read_varint()
				18:
					message.offset = reader.read_point()
				29:
					message.heading = reader.read_float()
				32:
					message.stops = reader.read_bool()
				40:
					message.last_received_tick = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if number:
			writer.write_varint(1, number)
		if has_offset:
			writer.write_point(2, offset)
		if heading:
			writer.write_float(3, heading)
		if stops:
			writer.write_bool(4, stops)
		if last_received_tick:
			writer.write_varint(5, last_received_tick)
		return writer.bytes


## What a pet is to do.
class PetOrder:
	## The kinds of order.
	enum Kind {
		## Break off any fight, follow the owner, and join the owner's next fight.
		FOLLOW = 0,
		## Stand still, and join no fight.
		STAY = 1,
		## Fight `target`.
		ATTACK = 2,
		## Leave for good.
		DISMISS = 3,
	}

	## Which order.
	var kind: PetOrder.Kind
	## For an attack: an entity's id.
	var target: int

	static func read(reader: WireReader) -> PetOrder:
		var message := PetOrder.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.kind = reader.read_varint() as PetOrder.Kind
				16:
					message.target = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if kind:
			writer.write_varint(1, kind)
		if target:
			writer.write_varint(2, target)
		return writer.bytes


## An interface that a script shows the player. Show all its text as plain text.
class ScriptWindow:
	## It replaces any open window of this name.
	var name: String
	## False if the window has been closed. Only `name` is set then.
	var is_open: bool
	## It may be empty.
	var title: String
	## From top to bottom.
	var widgets: Array[Widget]

	static func read(reader: WireReader) -> ScriptWindow:
		var message := ScriptWindow.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				16:
					message.is_open = reader.read_bool()
				26:
					message.title = reader.read_string()
				34:
					message.widgets.append(Widget.read(reader))
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if is_open:
			writer.write_bool(2, is_open)
		if title:
			writer.write_string(3, title)
		for element in widgets:
			writer.write_bytes(4, element.encode())
		return writer.bytes


## One part of a Window. A client leaves out a kind that it does not know.
class Widget:
	## The values of [member kind].
	enum Kind {
		NONE = 0,
		TEXT = 1,
		ITEM = 2,
		BUTTON = 3,
		INPUT = 4,
		LIST = 5,
	}

	## Which field is set.
	var kind := Kind.NONE
	## A paragraph.
	var text: String:
		set(value):
			text = value
			kind = Kind.TEXT
	## An item.
	var item: WidgetItemView:
		set(value):
			item = value
			kind = Kind.ITEM
	## A button.
	var button: WidgetActionButton:
		set(value):
			button = value
			kind = Kind.BUTTON
	## An input.
	var input: WidgetInput:
		set(value):
			input = value
			kind = Kind.INPUT
	## A list.
	var list: WidgetList:
		set(value):
			list = value
			kind = Kind.LIST

	static func read(reader: WireReader) -> Widget:
		var message := Widget.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.text = reader.read_string()
				18:
					message.item = WidgetItemView.read(reader)
				26:
					message.button = WidgetActionButton.read(reader)
				34:
					message.input = WidgetInput.read(reader)
				42:
					message.list = WidgetList.read(reader)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if kind == Kind.TEXT:
			writer.write_string(1, text)
		if kind == Kind.ITEM:
			writer.write_bytes(2, item.encode())
		if kind == Kind.BUTTON:
			writer.write_bytes(3, button.encode())
		if kind == Kind.INPUT:
			writer.write_bytes(4, input.encode())
		if kind == Kind.LIST:
			writer.write_bytes(5, list.encode())
		return writer.bytes


## Some number of an item.
class WidgetItemView:
	## The id of the item.
	var item: String
	## How many.
	var count: int
	## What the item is.
	var details: Item
	## As in Stack.
	var data: String

	static func read(reader: WireReader) -> WidgetItemView:
		var message := WidgetItemView.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.item = reader.read_string()
				16:
					message.count = reader.read_varint()
				26:
					message.details = Item.read(reader)
				34:
					message.data = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if item:
			writer.write_string(1, item)
		if count:
			writer.write_varint(2, count)
		if details:
			writer.write_bytes(3, details.encode())
		if data:
			writer.write_string(4, data)
		return writer.bytes


## A button, which sends a WindowAction.
class WidgetActionButton:
	## Its label.
	var text: String
	## For WindowAction.
	var action: String
	## The action of a button that is not enabled is refused.
	var is_enabled: bool

	static func read(reader: WireReader) -> WidgetActionButton:
		var message := WidgetActionButton.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.text = reader.read_string()
				18:
					message.action = reader.read_string()
				24:
					message.is_enabled = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if text:
			writer.write_string(1, text)
		if action:
			writer.write_string(2, action)
		if is_enabled:
			writer.write_bool(3, is_enabled)
		return writer.bytes


## A line for the player to type in.
class WidgetInput:
	## Its key in WindowAction's `values`.
	var id: String
	## It may be empty.
	var label: String
	## What it holds at first.
	var value: String

	static func read(reader: WireReader) -> WidgetInput:
		var message := WidgetInput.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.id = reader.read_string()
				18:
					message.label = reader.read_string()
				26:
					message.value = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_string(1, id)
		if label:
			writer.write_string(2, label)
		if value:
			writer.write_string(3, value)
		return writer.bytes


## A column or a row of widgets.
class WidgetList:
	## True for a row.
	var is_horizontal: bool
	## In order.
	var widgets: Array[Widget]

	static func read(reader: WireReader) -> WidgetList:
		var message := WidgetList.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.is_horizontal = reader.read_bool()
				18:
					message.widgets.append(Widget.read(reader))
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if is_horizontal:
			writer.write_bool(1, is_horizontal)
		for element in widgets:
			writer.write_bytes(2, element.encode())
		return writer.bytes


## A press of a button in a Window.
class WindowAction:
	## The name of the window.
	var window: String
	## The action of an enabled button in it.
	var action: String
	## What its inputs hold, by their ids. Each is at most 1024 bytes.
	var values: Dictionary[String, String]

	static func read(reader: WireReader) -> WindowAction:
		var message := WindowAction.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.window = reader.read_string()
				18:
					message.action = reader.read_string()
				26:
					reader.read_entry(message.values, 18, reader.read_string, "")
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if window:
			writer.write_string(1, window)
		if action:
			writer.write_string(2, action)
		for key in values:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_string(2, values[key])
			writer.write_bytes(3, entry.bytes)
		return writer.bytes


## A word with an NPC that `talks`, or a use of an object that does.
class Talk:
	## Its id. 0 closes the Dialogue.
	var npc: int
	## The id of a choice in the open Dialogue, or empty to begin.
	var choice: String

	static func read(reader: WireReader) -> Talk:
		var message := Talk.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.npc = reader.read_varint()
				18:
					message.choice = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if npc:
			writer.write_varint(1, npc)
		if choice:
			writer.write_string(2, choice)
		return writer.bytes


## What an NPC is asking the player.
class Dialogue:
	## Its id; 0 if there is no dialogue. It closes when the player goes out of range.
	var npc: int
	## Show it as plain text.
	var text: String
	## There may be none.
	var choices: Array[Choice]

	static func read(reader: WireReader) -> Dialogue:
		var message := Dialogue.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.npc = reader.read_varint()
				18:
					message.text = reader.read_string()
				26:
					message.choices.append(Choice.read(reader))
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if npc:
			writer.write_varint(1, npc)
		if text:
			writer.write_string(2, text)
		for element in choices:
			writer.write_bytes(3, element.encode())
		return writer.bytes


## One answer to a Dialogue.
class Choice:
	## For `talk`.
	var id: String
	## Show it as plain text.
	var text: String

	static func read(reader: WireReader) -> Choice:
		var message := Choice.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.id = reader.read_string()
				18:
					message.text = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_string(1, id)
		if text:
			writer.write_string(2, text)
		return writer.bytes


## A message between a client and the world's scripts.
class Custom:
	## Which kind it is.
	var name: String
	## Its value, as JSON. Empty is null.
	var json: String

	static func read(reader: WireReader) -> Custom:
		var message := Custom.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				18:
					message.json = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if json:
			writer.write_string(2, json)
		return writer.bytes


## An action, and whom it is for.
class Order:
	## Which action.
	var button: GearButton
	## An entity's id, or 0 for the one selected.
	var target: int
	## The id of one of the Sheet's abilities, in place of `button`.
	var ability: String
	## In place of `target`, for an ability with a `radius_m`: the middle of its circle, or the way that its cone
	## points.
	var point: Vector3:
		set(value):
			point = value
			has_point = true
	## Whether [member point] is set.
	var has_point: bool

	static func read(reader: WireReader) -> Order:
		var message := Order.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.button = reader.read_varint() as GearButton
				16:
					message.target = reader.read_varint()
				26:
					message.ability = reader.read_string()
				34:
					message.point = reader.read_point()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if button:
			writer.write_varint(1, button)
		if target:
			writer.write_varint(2, target)
		if ability:
			writer.write_string(3, ability)
		if has_point:
			writer.write_point(4, point)
		return writer.bytes


## Some or all of a stack.
class Portion:
	## The id of the stack.
	var stack: String
	## From 1 to the stack's count.
	var count: int

	static func read(reader: WireReader) -> Portion:
		var message := Portion.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.stack = reader.read_string()
				16:
					message.count = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if stack:
			writer.write_string(1, stack)
		if count:
			writer.write_varint(2, count)
		return writer.bytes


## Two stacks of one item.
class Merge:
	## The id of the one that shrinks.
	var from: String
	## The id of the one that grows.
	var into: String

	static func read(reader: WireReader) -> Merge:
		var message := Merge.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.from = reader.read_string()
				18:
					message.into = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if from:
			writer.write_string(1, from)
		if into:
			writer.write_string(2, into)
		return writer.bytes


## What a player is willing to give.
class Proposal:
	## The entity id of the other player.
	var with: int
	## Up to 8, from the bag. There may be none.
	var portions: Array[Portion]

	static func read(reader: WireReader) -> Proposal:
		var message := Proposal.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.with = reader.read_varint()
				18:
					message.portions.append(Portion.read(reader))
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if with:
			writer.write_varint(1, with)
		for element in portions:
			writer.write_bytes(2, element.encode())
		return writer.bytes


## Logs in: with `token` if there is one, or else with `password`, or else as a guest or with `secret`.
class Hello:
	## 1. Any other is answered with Goodbye.
	var version: int
	## 1 to 16 visible characters. Names that differ in case, or only look alike, are the same name. It is that of the
	## character to play, or that of its account, which plays the character last played. A new account takes it, and so
	## does its first character. With a token it names only the character, which is made if the name is free.
	var name: String
	## From an earlier Account, to get that account back. Without `password` or `token`, a free name makes a guest. A
	## new guest takes it as its own if it has 32 bytes or more. A client that makes up a random one, and keeps it
	## before connecting, cannot lose its name to a connection that drops before the answer.
	var secret: String
	## For a new character: one of the world's starting classes. Empty picks one at random.
	var class_id: String
	## For a new character: values that its race allows. Parts left out are picked at random.
	var appearance: Dictionary[String, int]
	## At least 8 characters, and at most 256 bytes.
	var password: String
	## With `password`: a free name makes a new account.
	var sign_up: bool
	## A JWT from the game's own login service. Its `sub` names the account, which is made at first sight.
	var token: String
	## For a new account, while operators require one.
	var invite: String
	## The version of the game's own client. Operators can refuse those below some number.
	var client_version: int
	## Stops at Account, and makes or plays no character until Play.
	var lobby: bool
	## The player's language, such as "de" or "pt-BR". The world's default is used for one that the world lacks.
	var language: String
	## Asks for the Catalog, on entering and after each reload.
	var wants_catalog: bool
	## Asks for the Terrain round the player, for as long as it is in the world.
	var wants_terrain: bool
	## Asks for the `tick` in every frame that changes the view. It takes 6 bytes.
	var wants_ticks: bool
	## A random number that stays the same from a player's login through every resume of it, or 0.
	var client_id: int
	## True if the client is logging in again by itself, after a lost connection. The login is then refused as
	## REASON_REPLACED if the character is being played on an open connection with another `client_id`.
	var is_resuming: bool

	static func read(reader: WireReader) -> Hello:
		var message := Hello.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.version = reader.read_varint()
				18:
					message.name = reader.read_string()
				26:
					message.secret = reader.read_string()
				34:
					message.class_id = reader.read_string()
				42:
					reader.read_entry(message.appearance, 16, reader.read_zigzag, 0)
				50:
					message.password = reader.read_string()
				56:
					message.sign_up = reader.read_bool()
				66:
					message.token = reader.read_string()
				74:
					message.invite = reader.read_string()
				80:
					message.client_version = reader.read_varint()
				88:
					message.lobby = reader.read_bool()
				98:
					message.language = reader.read_string()
				104:
					message.wants_catalog = reader.read_bool()
				112:
					message.wants_terrain = reader.read_bool()
				120:
					message.wants_ticks = reader.read_bool()
				128:
					message.client_id = reader.read_varint()
				136:
					message.is_resuming = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if version:
			writer.write_varint(1, version)
		if name:
			writer.write_string(2, name)
		if secret:
			writer.write_string(3, secret)
		if class_id:
			writer.write_string(4, class_id)
		for key in appearance:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_zigzag(2, appearance[key])
			writer.write_bytes(5, entry.bytes)
		if password:
			writer.write_string(6, password)
		if sign_up:
			writer.write_bool(7, sign_up)
		if token:
			writer.write_string(8, token)
		if invite:
			writer.write_string(9, invite)
		if client_version:
			writer.write_varint(10, client_version)
		if lobby:
			writer.write_bool(11, lobby)
		if language:
			writer.write_string(12, language)
		if wants_catalog:
			writer.write_bool(13, wants_catalog)
		if wants_terrain:
			writer.write_bool(14, wants_terrain)
		if wants_ticks:
			writer.write_bool(15, wants_ticks)
		if client_id:
			writer.write_varint(16, client_id)
		if is_resuming:
			writer.write_bool(17, is_resuming)
		return writer.bytes


## A choice of character.
class Play:
	## One of the account's characters, or a free name for a new one.
	var name: String
	## As in Hello.
	var class_id: String
	## As in Hello.
	var appearance: Dictionary[String, int]

	static func read(reader: WireReader) -> Play:
		var message := Play.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				18:
					message.class_id = reader.read_string()
				26:
					reader.read_entry(message.appearance, 16, reader.read_zigzag, 0)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if class_id:
			writer.write_string(2, class_id)
		for key in appearance:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_zigzag(2, appearance[key])
			writer.write_bytes(3, entry.bytes)
		return writer.bytes


## A change of password.
class NewPassword:
	## A guest has none.
	var old_password: String
	## As in Hello.
	var new_password: String

	static func read(reader: WireReader) -> NewPassword:
		var message := NewPassword.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.old_password = reader.read_string()
				18:
					message.new_password = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if old_password:
			writer.write_string(1, old_password)
		if new_password:
			writer.write_string(2, new_password)
		return writer.bytes


## A complaint.
class Report:
	## The name of the character that it is about.
	var name: String
	## At most 1024 bytes.
	var reason: String

	static func read(reader: WireReader) -> Report:
		var message := Report.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				18:
					message.reason = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if reason:
			writer.write_string(2, reason)
		return writer.bytes


## An animation, or one of its parameters.
class EntityAnimation:
	## 0 to 255. A message with any other is malformed.
	var id: int
	## Any finite number.
	var value: float

	static func read(reader: WireReader) -> EntityAnimation:
		var message := EntityAnimation.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.id = reader.read_varint()
				21:
					message.value = reader.read_float()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_varint(1, id)
		if value:
			writer.write_float(2, value)
		return writer.bytes


## A line of chat.
class Chat:
	## Who hears it. The sender always does.
	var channel: Channel
	## At most 1024 bytes. It is relayed as it is, so show it as plain text.
	var text: String
	## The recipient's name, for a whisper. The channel's name, for CHANNEL_JOINED.
	var to: String
	## The sender's name. Set by the server.
	var from: String

	static func read(reader: WireReader) -> Chat:
		var message := Chat.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.channel = reader.read_varint() as Channel
				18:
					message.text = reader.read_string()
				26:
					message.to = reader.read_string()
				34:
					message.from = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if channel:
			writer.write_varint(1, channel)
		if text:
			writer.write_string(2, text)
		if to:
			writer.write_string(3, to)
		if from:
			writer.write_string(4, from)
		return writer.bytes


## The channels that scripts have put the player in.
class Channels:
	## Whether the player can chat on each, by its name.
	var can_chat: Dictionary[String, bool]

	static func read(reader: WireReader) -> Channels:
		var message := Channels.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					reader.read_entry(message.can_chat, 16, reader.read_bool, false)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		for key in can_chat:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bool(2, can_chat[key])
			writer.write_bytes(1, entry.bytes)
		return writer.bytes


## What has happened since the last frame. Apply its fields in the order in which they are listed here.
##
## An entity in view is referred to by its `slot`, a small number that it keeps until it leaves the view.
class ServerFrame:
	## What concerns only this player, or does not depend on where it is.
	var notices: Array[Notice]
	## Changes of Pose, as one record after another. A record is
	##
	## head, dx, dz, then dy if head & 1, then turn if head & 2
	##
	## The slot is head >> 2. The differences are zigzag numbers: n stands for (n >> 1) ^ -(n & 1). Add each to that
	## field of the entity's Pose; nothing is rounded, so the sum is always exactly the server's. A turn replaces two
	## fields: the heading is turn % 360, and the course is turn / 360, rounded down.
	##
	## For example 22, 3, 64, 450 moves the entity in slot 5 by -2 along X and +32 along Z, and gives it heading 90 and
	## course 1.
	var steps: PackedInt64Array
	## The slots of the entities that have left the view.
	var left: PackedInt64Array
	## The entities that have come into view. One is never announced twice without leaving in between.
	var entered: Array[Entity]
	## New values for entities in view.
	var updates: Array[Update]
	## Things that entities in view did.
	var events: Array[Event]
	## The tick that the frame shows, if Hello `wants_ticks` or the frame has `acknowledged_input`. It is 0 in a frame
	## with no more than notices and the player's own properties. Tick n is at n × `tick_ms` on the world's clock.
	var tick: int
	## The number of the last MoveInput applied, when that changes. The player's own Pose, with this frame applied, is
	## the result of that input and of all before it.
	var acknowledged_input: int:
		set(value):
			acknowledged_input = value
			has_acknowledged_input = true
	## Whether [member acknowledged_input] is set.
	var has_acknowledged_input: bool

	## Returns null if the bytes are not such a message.
	static func decode(bytes: PackedByteArray) -> ServerFrame:
		var reader := WireReader.new(bytes)
		var message := read(reader)
		return null if reader.has_failed else message

	static func read(reader: WireReader) -> ServerFrame:
		var message := ServerFrame.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.notices.append(Notice.read(reader))
				16:
					message.steps.append(reader.read_varint())
				18:
					message.steps.append_array(reader.read_varints())
				24:
					message.left.append(reader.read_varint())
				26:
					message.left.append_array(reader.read_varints())
				34:
					message.entered.append(Entity.read(reader))
				42:
					message.updates.append(Update.read(reader))
				50:
					message.events.append(Event.read(reader))
				56:
					message.tick = reader.read_varint()
				64:
					message.acknowledged_input = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		for element in notices:
			writer.write_bytes(1, element.encode())
		if steps:
			writer.write_varints(2, steps)
		if left:
			writer.write_varints(3, left)
		for element in entered:
			writer.write_bytes(4, element.encode())
		for element in updates:
			writer.write_bytes(5, element.encode())
		for element in events:
			writer.write_bytes(6, element.encode())
		if tick:
			writer.write_varint(7, tick)
		if has_acknowledged_input:
			writer.write_varint(8, acknowledged_input)
		return writer.bytes


## Where an entity is and how it is moving, in whole numbers.
class Pose:
	## In 64ths of a metre.
	var x: int
	## In 64ths of a metre.
	var y: int
	## In 64ths of a metre.
	var z: int
	## The way it faces: 0 to 359 degrees.
	var heading: int
	## 0 if it is not moving. Otherwise 1 to 40, and it is moving along heading + 9 × (course - 1) degrees: 1 is
	## straight ahead, and 21 is backwards.
	var course: int

	static func read(reader: WireReader) -> Pose:
		var message := Pose.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.x = reader.read_zigzag()
				16:
					message.y = reader.read_zigzag()
				24:
					message.z = reader.read_zigzag()
				32:
					message.heading = reader.read_varint()
				40:
					message.course = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if x:
			writer.write_zigzag(1, x)
		if y:
			writer.write_zigzag(2, y)
		if z:
			writer.write_zigzag(3, z)
		if heading:
			writer.write_varint(4, heading)
		if course:
			writer.write_varint(5, course)
		return writer.bytes


## A player, an NPC, an object, or a pile of items on the ground.
class Entity:
	## How later frames refer to it.
	var slot: int
	## Positive, unique in the world, and the same in every zone. A character gets a new one each time that it enters.
	var id: int
	## False for an NPC, an object or a pile.
	var is_player: bool
	## Show it as plain text.
	var name: String
	## Shown with the name; often empty.
	var title: String
	## The id of its class, NPC template, object or item.
	var template: String
	## The id of its race; may be empty.
	var race: String
	## What gear, levels and effects change.
	var build: Build
	## Where it is.
	var pose: Pose
	## The id of the entity that it has selected, or 0.
	var target: int
	## How it is faring.
	var vitals: Vitals
	## The radius of its body.
	var radius_m: float
	## The height of its body.
	var height_m: float
	## True for an NPC that players can fight.
	var is_attackable: bool
	## What to draw, under the names that the world gives the parts.
	var appearance: Dictionary[String, int]
	## Set for a pile, which never changes.
	var pile: Stack
	## The zone that runs it. That changes nothing for a client, and is only of interest to developers.
	var owner: Zone
	## True for an NPC or an object that answers `talk`.
	var talks: bool
	## The value of each property that everyone sees, as JSON. The player's own private ones follow in an Update.
	var properties: Dictionary[String, String]
	## True for an object, such as a chest or a door.
	var is_object: bool
	## For an object: the size along X and Z of the ground round it that it blocks, while it `is_blocking`.
	var size: Vector3:
		set(value):
			size = value
			has_size = true
	## Whether [member size] is set.
	var has_size: bool

	static func read(reader: WireReader) -> Entity:
		var message := Entity.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.slot = reader.read_varint()
				16:
					message.id = reader.read_varint()
				24:
					message.is_player = reader.read_bool()
				34:
					message.name = reader.read_string()
				42:
					message.title = reader.read_string()
				50:
					message.template = reader.read_string()
				58:
					message.race = reader.read_string()
				66:
					message.build = Build.read(reader)
				74:
					message.pose = Pose.read(reader)
				80:
					message.target = reader.read_varint()
				90:
					message.vitals = Vitals.read(reader)
				101:
					message.radius_m = reader.read_float()
				109:
					message.height_m = reader.read_float()
				112:
					message.is_attackable = reader.read_bool()
				122:
					reader.read_entry(message.appearance, 16, reader.read_zigzag, 0)
				130:
					message.pile = Stack.read(reader)
				138:
					message.owner = Zone.read(reader)
				144:
					message.talks = reader.read_bool()
				154:
					reader.read_entry(message.properties, 18, reader.read_string, "")
				160:
					message.is_object = reader.read_bool()
				170:
					message.size = reader.read_point()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if slot:
			writer.write_varint(1, slot)
		if id:
			writer.write_varint(2, id)
		if is_player:
			writer.write_bool(3, is_player)
		if name:
			writer.write_string(4, name)
		if title:
			writer.write_string(5, title)
		if template:
			writer.write_string(6, template)
		if race:
			writer.write_string(7, race)
		if build:
			writer.write_bytes(8, build.encode())
		if pose:
			writer.write_bytes(9, pose.encode())
		if target:
			writer.write_varint(10, target)
		if vitals:
			writer.write_bytes(11, vitals.encode())
		if radius_m:
			writer.write_float(12, radius_m)
		if height_m:
			writer.write_float(13, height_m)
		if is_attackable:
			writer.write_bool(14, is_attackable)
		for key in appearance:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_zigzag(2, appearance[key])
			writer.write_bytes(15, entry.bytes)
		if pile:
			writer.write_bytes(16, pile.encode())
		if owner:
			writer.write_bytes(17, owner.encode())
		if talks:
			writer.write_bool(18, talks)
		for key in properties:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_string(2, properties[key])
			writer.write_bytes(19, entry.bytes)
		if is_object:
			writer.write_bool(20, is_object)
		if has_size:
			writer.write_point(21, size)
		return writer.bytes


## One square of a map's grid, counted from the origin.
class Zone:
	## Along X.
	var column: int
	## Along Z.
	var row: int

	static func read(reader: WireReader) -> Zone:
		var message := Zone.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.column = reader.read_zigzag()
				16:
					message.row = reader.read_zigzag()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if column:
			writer.write_zigzag(1, column)
		if row:
			writer.write_zigzag(2, row)
		return writer.bytes


## The part of an entity that gear, levels and effects change.
class Build:
	## Its level.
	var level: int
	## The fastest that it moves; 0 while it is stunned.
	var run_speed_mps: float
	## The maximum of each resource, such as health, under the names that the world gives them.
	var max_resources: Dictionary[String, int]
	## The model in each gear slot.
	var gear: Dictionary[String, int]

	static func read(reader: WireReader) -> Build:
		var message := Build.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.level = reader.read_varint()
				21:
					message.run_speed_mps = reader.read_float()
				26:
					reader.read_entry(message.max_resources, 16, reader.read_varint, 0)
				34:
					reader.read_entry(message.gear, 16, reader.read_zigzag, 0)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if level:
			writer.write_varint(1, level)
		if run_speed_mps:
			writer.write_float(2, run_speed_mps)
		for key in max_resources:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_varint(2, max_resources[key])
			writer.write_bytes(3, entry.bytes)
		for key in gear:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_zigzag(2, gear[key])
			writer.write_bytes(4, entry.bytes)
		return writer.bytes


## How an entity is faring.
class Vitals:
	## What is left of each resource.
	var resources: Dictionary[String, int]
	## An NPC dies a tick or so after its health reaches 0, when its loot and experience are on disk.
	var is_dead: bool
	## If it is dead, the id of the entity that killed it.
	var killer: int
	## The ids of the timed effects on it.
	var effects: Array[String]
	## Whether it is attacking over and over.
	var is_attacking: bool
	## The id of its party, or 0.
	var party: int
	## The id of its faction, if it has one.
	var faction: String
	## For a pet: the entity id of its owner.
	var pet_owner: int
	## More about each of `effects`, in the same order.
	var effect_details: Array[ActiveEffect]
	## True for an object that blocks walking and sight.
	var is_blocking: bool
	## The cast under way, if there is one.
	var cast: Cast

	static func read(reader: WireReader) -> Vitals:
		var message := Vitals.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					reader.read_entry(message.resources, 16, reader.read_varint, 0)
				16:
					message.is_dead = reader.read_bool()
				24:
					message.killer = reader.read_varint()
				34:
					message.effects.append(reader.read_string())
				40:
					message.is_attacking = reader.read_bool()
				48:
					message.party = reader.read_varint()
				58:
					message.faction = reader.read_string()
				64:
					message.pet_owner = reader.read_varint()
				74:
					message.effect_details.append(ActiveEffect.read(reader))
				80:
					message.is_blocking = reader.read_bool()
				90:
					message.cast = Cast.read(reader)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		for key in resources:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_varint(2, resources[key])
			writer.write_bytes(1, entry.bytes)
		if is_dead:
			writer.write_bool(2, is_dead)
		if killer:
			writer.write_varint(3, killer)
		for element in effects:
			writer.write_string(4, element)
		if is_attacking:
			writer.write_bool(5, is_attacking)
		if party:
			writer.write_varint(6, party)
		if faction:
			writer.write_string(7, faction)
		if pet_owner:
			writer.write_varint(8, pet_owner)
		for element in effect_details:
			writer.write_bytes(9, element.encode())
		if is_blocking:
			writer.write_bool(10, is_blocking)
		if cast:
			writer.write_bytes(11, cast.encode())
		return writer.bytes


## An ability that is being cast.
class Cast:
	## The id of the ability.
	var ability: String
	## Show it as plain text.
	var name: String
	## How long the whole cast takes.
	var duration_ms: int
	## When it lands, on the world's clock.
	var ends_ms: int

	static func read(reader: WireReader) -> Cast:
		var message := Cast.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.ability = reader.read_string()
				18:
					message.name = reader.read_string()
				24:
					message.duration_ms = reader.read_varint()
				32:
					message.ends_ms = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if ability:
			writer.write_string(1, ability)
		if name:
			writer.write_string(2, name)
		if duration_ms:
			writer.write_varint(3, duration_ms)
		if ends_ms:
			writer.write_varint(4, ends_ms)
		return writer.bytes


## A timed effect on an entity.
class ActiveEffect:
	## Its id.
	var id: String
	## Show it as plain text.
	var name: String
	## At least 1.
	var stacks: int
	## When it ends, on the world's clock.
	var ends_ms: int
	## Whether it is bad for the entity.
	var is_harmful: bool

	static func read(reader: WireReader) -> ActiveEffect:
		var message := ActiveEffect.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.id = reader.read_string()
				18:
					message.name = reader.read_string()
				24:
					message.stacks = reader.read_varint()
				32:
					message.ends_ms = reader.read_varint()
				40:
					message.is_harmful = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_string(1, id)
		if name:
			writer.write_string(2, name)
		if stacks:
			writer.write_varint(3, stacks)
		if ends_ms:
			writer.write_varint(4, ends_ms)
		if is_harmful:
			writer.write_bool(5, is_harmful)
		return writer.bytes


## Some number of one item.
class Stack:
	## A UUID, which stays the same whoever holds it. A request with anything else in its place is malformed.
	var id: String
	## The id of the item.
	var item: String
	## At least 1.
	var count: int
	## The gear slot that it is in; empty in a bag or on the ground.
	var worn: String
	## The JSON object that scripts have put on the stack; empty if there is none. Show its `name` in place of the
	## item's, add its `stats` to the item's, and expect no drop or trade if it has `bound`.
	var data: String

	static func read(reader: WireReader) -> Stack:
		var message := Stack.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.id = reader.read_string()
				18:
					message.item = reader.read_string()
				24:
					message.count = reader.read_varint()
				34:
					message.worn = reader.read_string()
				42:
					message.data = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_string(1, id)
		if item:
			writer.write_string(2, item)
		if count:
			writer.write_varint(3, count)
		if worn:
			writer.write_string(4, worn)
		if data:
			writer.write_string(5, data)
		return writer.bytes


## Replaces the values that are set.
class Update:
	## Whose they are.
	var slot: int
	## Sent instead of a step to a client that has fallen behind.
	var pose: Pose
	## The id of the entity that it has selected, or 0.
	var target: int:
		set(value):
			target = value
			has_target = true
	## Whether [member target] is set.
	var has_target: bool
	## All of its new build.
	var build: Build
	## All of its new vitals.
	var vitals: Vitals
	## The zone that it has been handed over to.
	var owner: Zone
	## The properties that have changed, as JSON. `null` removes one.
	var properties: Dictionary[String, String]
	## The id of the class that a player has changed to.
	var template: String:
		set(value):
			template = value
			has_template = true
	## Whether [member template] is set.
	var has_template: bool

	static func read(reader: WireReader) -> Update:
		var message := Update.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.slot = reader.read_varint()
				18:
					message.pose = Pose.read(reader)
				24:
					message.target = reader.read_varint()
				34:
					message.build = Build.read(reader)
				42:
					message.vitals = Vitals.read(reader)
				50:
					message.owner = Zone.read(reader)
				58:
					reader.read_entry(message.properties, 18, reader.read_string, "")
				66:
					message.template = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if slot:
			writer.write_varint(1, slot)
		if pose:
			writer.write_bytes(2, pose.encode())
		if has_target:
			writer.write_varint(3, target)
		if build:
			writer.write_bytes(4, build.encode())
		if vitals:
			writer.write_bytes(5, vitals.encode())
		if owner:
			writer.write_bytes(6, owner.encode())
		for key in properties:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_string(2, properties[key])
			writer.write_bytes(7, entry.bytes)
		if has_template:
			writer.write_string(8, template)
		return writer.bytes


## Something that an entity did. A client more than a second behind misses it.
class Event:
	## The values of [member kind].
	enum Kind {
		NONE = 0,
		ANIMATION = 2,
		SAID = 3,
		SWING = 4,
		HIT = 5,
		INTERRUPTED = 6,
	}

	## Which field is set.
	var kind := Kind.NONE
	## Who did it.
	var slot: int
	## It played an animation.
	var animation: EntityAnimation:
		set(value):
			animation = value
			kind = Kind.ANIMATION
	## It spoke on the say channel.
	var said: String:
		set(value):
			said = value
			kind = Kind.SAID
	## It began an action.
	var swing: Swing:
		set(value):
			swing = value
			kind = Kind.SWING
	## It was hit, missed or healed.
	var hit: Hit:
		set(value):
			hit = value
			kind = Kind.HIT
	## Its cast has ended without landing. The value means nothing.
	var interrupted: bool:
		set(value):
			interrupted = value
			kind = Kind.INTERRUPTED

	static func read(reader: WireReader) -> Event:
		var message := Event.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.slot = reader.read_varint()
				18:
					message.animation = EntityAnimation.read(reader)
				26:
					message.said = reader.read_string()
				34:
					message.swing = Swing.read(reader)
				42:
					message.hit = Hit.read(reader)
				48:
					message.interrupted = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if slot:
			writer.write_varint(1, slot)
		if kind == Kind.ANIMATION:
			writer.write_bytes(2, animation.encode())
		if kind == Kind.SAID:
			writer.write_string(3, said)
		if kind == Kind.SWING:
			writer.write_bytes(4, swing.encode())
		if kind == Kind.HIT:
			writer.write_bytes(5, hit.encode())
		if kind == Kind.INTERRUPTED:
			writer.write_bool(6, interrupted)
		return writer.bytes


## The start of an action, which takes effect halfway through, or at the end if it is a cast.
class Swing:
	## Which of its buttons names the ability, if one does.
	var button: GearButton
	## What that is.
	var kind: Ability.Kind
	## The id of the entity that it is for, or 0.
	var target: int
	## How long it takes.
	var duration_ms: int
	## The id of the ability.
	var ability: String
	## Show it as plain text.
	var name: String
	## Whether it has a cast time.
	var is_cast: bool
	## The middle of its circle, if it is aimed at the ground.
	var point: Vector3:
		set(value):
			point = value
			has_point = true
	## Whether [member point] is set.
	var has_point: bool
	## The radius of its circle, or the length of its cone, if it has either.
	var radius_m: float:
		set(value):
			radius_m = value
			has_radius_m = true
	## Whether [member radius_m] is set.
	var has_radius_m: bool
	## The width of its cone, which points the way that the entity faces; 0 if it has none.
	var angle_deg: float

	static func read(reader: WireReader) -> Swing:
		var message := Swing.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.button = reader.read_varint() as GearButton
				16:
					message.kind = reader.read_varint() as Ability.Kind
				24:
					message.target = reader.read_varint()
				32:
					message.duration_ms = reader.read_varint()
				42:
					message.ability = reader.read_string()
				50:
					message.name = reader.read_string()
				56:
					message.is_cast = reader.read_bool()
				66:
					message.point = reader.read_point()
				77:
					message.radius_m = reader.read_float()
				85:
					message.angle_deg = reader.read_float()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if button:
			writer.write_varint(1, button)
		if kind:
			writer.write_varint(2, kind)
		if target:
			writer.write_varint(3, target)
		if duration_ms:
			writer.write_varint(4, duration_ms)
		if ability:
			writer.write_string(5, ability)
		if name:
			writer.write_string(6, name)
		if is_cast:
			writer.write_bool(7, is_cast)
		if has_point:
			writer.write_point(8, point)
		if has_radius_m:
			writer.write_float(9, radius_m)
		if angle_deg:
			writer.write_float(10, angle_deg)
		return writer.bytes


## What an action, or one second of an effect, did to the entity.
class Hit:
	## How it went.
	enum Outcome {
		## One that this client does not know.
		UNSPECIFIED = 0,
		## An ordinary hit.
		WOUNDED = 1,
		## A hit of twice the force.
		CRITICAL = 2,
		## A block stopped some or all of it.
		BLOCKED = 3,
		## The attacker missed.
		MISSED = 4,
		## The entity cannot be harmed just now, or not from there.
		EVADED = 5,
		## It got health back.
		HEALED = 6,
	}

	## The id of the entity that did it, which may be out of view.
	var attacker: int
	## How it went.
	var outcome: Hit.Outcome
	## The damage, or the health restored.
	var amount: int
	## The part of the damage that the shield resource took.
	var absorbed: int
	## The entity's health afterwards.
	var health: int

	static func read(reader: WireReader) -> Hit:
		var message := Hit.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.attacker = reader.read_varint()
				16:
					message.outcome = reader.read_varint() as Hit.Outcome
				24:
					message.amount = reader.read_varint()
				32:
					message.absorbed = reader.read_varint()
				40:
					message.health = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if attacker:
			writer.write_varint(1, attacker)
		if outcome:
			writer.write_varint(2, outcome)
		if amount:
			writer.write_varint(3, amount)
		if absorbed:
			writer.write_varint(4, absorbed)
		if health:
			writer.write_varint(5, health)
		return writer.bytes


## One piece of news.
class Notice:
	## The values of [member kind].
	enum Kind {
		NONE = 0,
		ACCEPTED = 1,
		LOGIN_REFUSED = 2,
		ENTERED = 3,
		PONG = 4,
		CORRECTED = 5,
		TELEPORTED = 6,
		REFUSED = 7,
		CHAT = 8,
		LOGGED_IN = 9,
		LOGGED_OFF = 10,
		ON_SCREEN = 11,
		GOODBYE = 12,
		DONE = 13,
		BAG = 14,
		SHEET = 15,
		TRADING = 16,
		PARTY = 17,
		INVITED = 18,
		ACCOUNT = 19,
		DIALOGUE = 20,
		CUSTOM = 21,
		RELOADED = 22,
		COOLDOWNS = 23,
		WINDOW = 24,
		CHANNELS = 25,
		INSTANCE = 26,
		CATALOG = 27,
		TERRAIN = 28,
	}

	## Which field is set.
	var kind := Kind.NONE
	## The login succeeded.
	var accepted: Accepted:
		set(value):
			accepted = value
			kind = Kind.ACCEPTED
	## The login failed; the connection stays open.
	var login_refused: LoginRefused:
		set(value):
			login_refused = value
			kind = Kind.LOGIN_REFUSED
	## The player is in the world.
	var entered: Entered:
		set(value):
			entered = value
			kind = Kind.ENTERED
	## Answers a ping.
	var pong: Pong:
		set(value):
			pong = value
			kind = Kind.PONG
	## A `move_to` was not legal, or the player was knocked back. The player is here; carry on from there.
	var corrected: Vector3:
		set(value):
			corrected = value
			kind = Kind.CORRECTED
	## The player was moved, perhaps to another map, and has stopped.
	var teleported: Teleported:
		set(value):
			teleported = value
			kind = Kind.TELEPORTED
	## A request had no effect.
	var refused: Refused:
		set(value):
			refused = value
			kind = Kind.REFUSED
	## World chat, party chat or a whisper.
	var chat: Chat:
		set(value):
			chat = value
			kind = Kind.CHAT
	## A player of this name logged in.
	var logged_in: String:
		set(value):
			logged_in = value
			kind = Kind.LOGGED_IN
	## A player of this name logged off.
	var logged_off: String:
		set(value):
			logged_off = value
			kind = Kind.LOGGED_OFF
	## Text to show prominently.
	var on_screen: String:
		set(value):
			on_screen = value
			kind = Kind.ON_SCREEN
	## The last thing that the server sends.
	var goodbye: Goodbye:
		set(value):
			goodbye = value
			kind = Kind.GOODBYE
	## An item or account request, or a trade, has been carried out, and no crash undoes it. Any other request gets this
	## only if it has a `request_id`.
	var done: Refused.Action:
		set(value):
			done = value
			kind = Kind.DONE
	## Sent on entering, and whenever it changes. It is always on disk first.
	var bag: Bag:
		set(value):
			bag = value
			kind = Kind.BAG
	## Sent on entering, and whenever it changes.
	var sheet: Sheet:
		set(value):
			sheet = value
			kind = Kind.SHEET
	## Sent whenever it changes.
	var trading: Trading:
		set(value):
			trading = value
			kind = Kind.TRADING
	## Sent whenever it changes.
	var party: Party:
		set(value):
			party = value
			kind = Kind.PARTY
	## The player of this name invites this one to a party.
	var invited: String:
		set(value):
			invited = value
			kind = Kind.INVITED
	## Sent on logging in, and whenever this connection changes it.
	var account: Account:
		set(value):
			account = value
			kind = Kind.ACCOUNT
	## Sent whenever it changes.
	var dialogue: Dialogue:
		set(value):
			dialogue = value
			kind = Kind.DIALOGUE
	## From a script.
	var custom: Custom:
		set(value):
			custom = value
			kind = Kind.CUSTOM
	## The world's files have been reloaded, so its terrain may have changed. This is the player's map.
	var reloaded: Map:
		set(value):
			reloaded = value
			kind = Kind.RELOADED
	## Sent on entering if any is running, and whenever one starts.
	var cooldowns: Cooldowns:
		set(value):
			cooldowns = value
			kind = Kind.COOLDOWNS
	## Sent when a window opens, changes or closes.
	var window: ScriptWindow:
		set(value):
			window = value
			kind = Kind.WINDOW
	## The channels that the player is in have changed.
	var channels: Channels:
		set(value):
			channels = value
			kind = Kind.CHANNELS
	## The key of the instance that the player is now in. It is empty once the player is back in the open world.
	var instance: String:
		set(value):
			instance = value
			kind = Kind.INSTANCE
	## Sent if Hello `wants_catalog`.
	var catalog: Catalog:
		set(value):
			catalog = value
			kind = Kind.CATALOG
	## Sent if Hello `wants_terrain`.
	var terrain: Terrain:
		set(value):
			terrain = value
			kind = Kind.TERRAIN
	## With `done` or `refused`: the id of the request that it answers, or 0.
	var request_id: int

	static func read(reader: WireReader) -> Notice:
		var message := Notice.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.accepted = Accepted.read(reader)
				18:
					message.login_refused = LoginRefused.read(reader)
				26:
					message.entered = Entered.read(reader)
				34:
					message.pong = Pong.read(reader)
				42:
					message.corrected = reader.read_point()
				50:
					message.teleported = Teleported.read(reader)
				58:
					message.refused = Refused.read(reader)
				66:
					message.chat = Chat.read(reader)
				74:
					message.logged_in = reader.read_string()
				82:
					message.logged_off = reader.read_string()
				90:
					message.on_screen = reader.read_string()
				98:
					message.goodbye = Goodbye.read(reader)
				104:
					message.done = reader.read_varint() as Refused.Action
				114:
					message.bag = Bag.read(reader)
				122:
					message.sheet = Sheet.read(reader)
				130:
					message.trading = Trading.read(reader)
				138:
					message.party = Party.read(reader)
				146:
					message.invited = reader.read_string()
				154:
					message.account = Account.read(reader)
				162:
					message.dialogue = Dialogue.read(reader)
				170:
					message.custom = Custom.read(reader)
				178:
					message.reloaded = Map.read(reader)
				186:
					message.cooldowns = Cooldowns.read(reader)
				194:
					message.window = ScriptWindow.read(reader)
				202:
					message.channels = Channels.read(reader)
				210:
					message.instance = reader.read_string()
				218:
					message.catalog = Catalog.read(reader)
				226:
					message.terrain = Terrain.read(reader)
				800:
					message.request_id = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if kind == Kind.ACCEPTED:
			writer.write_bytes(1, accepted.encode())
		if kind == Kind.LOGIN_REFUSED:
			writer.write_bytes(2, login_refused.encode())
		if kind == Kind.ENTERED:
			writer.write_bytes(3, entered.encode())
		if kind == Kind.PONG:
			writer.write_bytes(4, pong.encode())
		if kind == Kind.CORRECTED:
			writer.write_point(5, corrected)
		if kind == Kind.TELEPORTED:
			writer.write_bytes(6, teleported.encode())
		if kind == Kind.REFUSED:
			writer.write_bytes(7, refused.encode())
		if kind == Kind.CHAT:
			writer.write_bytes(8, chat.encode())
		if kind == Kind.LOGGED_IN:
			writer.write_string(9, logged_in)
		if kind == Kind.LOGGED_OFF:
			writer.write_string(10, logged_off)
		if kind == Kind.ON_SCREEN:
			writer.write_string(11, on_screen)
		if kind == Kind.GOODBYE:
			writer.write_bytes(12, goodbye.encode())
		if kind == Kind.DONE:
			writer.write_varint(13, done)
		if kind == Kind.BAG:
			writer.write_bytes(14, bag.encode())
		if kind == Kind.SHEET:
			writer.write_bytes(15, sheet.encode())
		if kind == Kind.TRADING:
			writer.write_bytes(16, trading.encode())
		if kind == Kind.PARTY:
			writer.write_bytes(17, party.encode())
		if kind == Kind.INVITED:
			writer.write_string(18, invited)
		if kind == Kind.ACCOUNT:
			writer.write_bytes(19, account.encode())
		if kind == Kind.DIALOGUE:
			writer.write_bytes(20, dialogue.encode())
		if kind == Kind.CUSTOM:
			writer.write_bytes(21, custom.encode())
		if kind == Kind.RELOADED:
			writer.write_bytes(22, reloaded.encode())
		if kind == Kind.COOLDOWNS:
			writer.write_bytes(23, cooldowns.encode())
		if kind == Kind.WINDOW:
			writer.write_bytes(24, window.encode())
		if kind == Kind.CHANNELS:
			writer.write_bytes(25, channels.encode())
		if kind == Kind.INSTANCE:
			writer.write_string(26, instance)
		if kind == Kind.CATALOG:
			writer.write_bytes(27, catalog.encode())
		if kind == Kind.TERRAIN:
			writer.write_bytes(28, terrain.encode())
		if request_id:
			writer.write_varint(100, request_id)
		return writer.bytes


## One part of the list of the world's items, abilities and effects. A large world's comes over several ticks.
class Catalog:
	## Counted from 0. Part 0 begins a new catalog, which replaces the old one once it is whole.
	var part: int
	## True if the catalog is whole with this part.
	var is_last: bool
	## By id.
	var items: Dictionary[String, Item]
	## By id. Their `has_button` is always false, and `range_m` is 0 if it is the user's own reach.
	var abilities: Dictionary[String, Ability]
	## By id.
	var effects: Dictionary[String, Effect]

	static func read(reader: WireReader) -> Catalog:
		var message := Catalog.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.part = reader.read_varint()
				16:
					message.is_last = reader.read_bool()
				26:
					reader.read_entry(message.items, 18, Item.read.bind(reader), Item.new())
				34:
					reader.read_entry(message.abilities, 18, Ability.read.bind(reader), Ability.new())
				42:
					reader.read_entry(message.effects, 18, Effect.read.bind(reader), Effect.new())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if part:
			writer.write_varint(1, part)
		if is_last:
			writer.write_bool(2, is_last)
		for key in items:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bytes(2, items[key].encode())
			writer.write_bytes(3, entry.bytes)
		for key in abilities:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bytes(2, abilities[key].encode())
			writer.write_bytes(4, entry.bytes)
		for key in effects:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bytes(2, effects[key].encode())
			writer.write_bytes(5, entry.bytes)
		return writer.bytes


## A kind of timed effect.
class Effect:
	## Show it as plain text.
	var name: String
	## How long it lasts, unless a script says otherwise.
	var duration_ms: int
	## The most stacks that an entity can have.
	var max_stacks: int
	## Whether it is bad for the entity.
	var is_harmful: bool
	## What each stack adds.
	var stats: Dictionary[String, float]
	## A multiple of the run speed.
	var speed: float
	## Whether the entity can neither move nor act.
	var stuns: bool

	static func read(reader: WireReader) -> Effect:
		var message := Effect.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				16:
					message.duration_ms = reader.read_varint()
				24:
					message.max_stacks = reader.read_varint()
				32:
					message.is_harmful = reader.read_bool()
				42:
					reader.read_entry(message.stats, 21, reader.read_float, 0.0)
				53:
					message.speed = reader.read_float()
				56:
					message.stuns = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if duration_ms:
			writer.write_varint(2, duration_ms)
		if max_stacks:
			writer.write_varint(3, max_stacks)
		if is_harmful:
			writer.write_bool(4, is_harmful)
		for key in stats:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_float(2, stats[key])
			writer.write_bytes(5, entry.bytes)
		if speed:
			writer.write_float(6, speed)
		if stuns:
			writer.write_bool(7, stuns)
		return writer.bytes


## A change to the tiles of ground that the client holds. The server keeps it supplied with those in view. A cell is a
## square of the Map's `cell_m`, and cell 0, 0 has its least corner at the origin.
class Terrain:
	## True if the client is to drop all its tiles first, as on entering, on another map and after a reload.
	var is_reset: bool
	## The most that a walker climbs or descends from one cell to the next, in cells.
	var max_step: int
	## Tiles to drop. Only `column` and `row` are set.
	var removed: Array[TerrainTile]
	## Tiles to hold.
	var added: Array[TerrainTile]

	static func read(reader: WireReader) -> Terrain:
		var message := Terrain.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.is_reset = reader.read_bool()
				16:
					message.max_step = reader.read_varint()
				26:
					message.removed.append(TerrainTile.read(reader))
				34:
					message.added.append(TerrainTile.read(reader))
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if is_reset:
			writer.write_bool(1, is_reset)
		if max_step:
			writer.write_varint(2, max_step)
		for element in removed:
			writer.write_bytes(3, element.encode())
		for element in added:
			writer.write_bytes(4, element.encode())
		return writer.bytes


## 32 × 32 cells of ground. A cell's index in the tile is 32 × its row + its column.
class TerrainTile:
	## Along X, counted in tiles from the origin.
	var column: int
	## Along Z, counted in tiles from the origin.
	var row: int
	## For each cell, the height of its highest ground in cells, or -32768 if it has none.
	var heights: PackedInt64Array
	## For each cell, its letter in a `.map` file, or G or O for other kinds of map. It matters only for drawing.
	var letters: String
	## Ground that lies under other ground, as pairs of a cell's index and a height in cells.
	var lower_layers: PackedInt64Array

	static func read(reader: WireReader) -> TerrainTile:
		var message := TerrainTile.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.column = reader.read_zigzag()
				16:
					message.row = reader.read_zigzag()
				24:
					message.heights.append(reader.read_zigzag())
				26:
					message.heights.append_array(reader.read_zigzags())
				34:
					message.letters = reader.read_string()
				40:
					message.lower_layers.append(reader.read_zigzag())
				42:
					message.lower_layers.append_array(reader.read_zigzags())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if column:
			writer.write_zigzag(1, column)
		if row:
			writer.write_zigzag(2, row)
		if heights:
			writer.write_zigzags(3, heights)
		if letters:
			writer.write_string(4, letters)
		if lower_layers:
			writer.write_zigzags(5, lower_layers)
		return writer.bytes


## The player's cooldowns.
class Cooldowns:
	## When each cooldown group is ready, on the world's clock. That of all consumable items is "consumables".
	var ready_ms: Dictionary[String, int]

	static func read(reader: WireReader) -> Cooldowns:
		var message := Cooldowns.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					reader.read_entry(message.ready_ms, 16, reader.read_varint, 0)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		for key in ready_ms:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_varint(2, ready_ms[key])
			writer.write_bytes(1, entry.bytes)
		return writer.bytes


## All the player's items, worn ones included.
class Bag:
	## In the order of their ids.
	var stacks: Array[Stack]
	## How many stacks that are not worn it holds.
	var size: int
	## What each of the items is, by id.
	var items: Dictionary[String, Item]

	static func read(reader: WireReader) -> Bag:
		var message := Bag.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.stacks.append(Stack.read(reader))
				16:
					message.size = reader.read_varint()
				26:
					reader.read_entry(message.items, 18, Item.read.bind(reader), Item.new())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		for element in stacks:
			writer.write_bytes(1, element.encode())
		if size:
			writer.write_varint(2, size)
		for key in items:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bytes(2, items[key].encode())
			writer.write_bytes(3, entry.bytes)
		return writer.bytes


## A kind of item.
class Item:
	## Show it as plain text.
	var name: String
	## The most in one stack.
	var max_count: int
	## The gear slot that it can be worn in, if any.
	var slot: String
	## Whether `consume` takes it.
	var is_consumable: bool
	## What wearing it adds.
	var stats: Dictionary[String, float]

	static func read(reader: WireReader) -> Item:
		var message := Item.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				16:
					message.max_count = reader.read_varint()
				26:
					message.slot = reader.read_string()
				32:
					message.is_consumable = reader.read_bool()
				42:
					reader.read_entry(message.stats, 21, reader.read_float, 0.0)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if max_count:
			writer.write_varint(2, max_count)
		if slot:
			writer.write_string(3, slot)
		if is_consumable:
			writer.write_bool(4, is_consumable)
		for key in stats:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_float(2, stats[key])
			writer.write_bytes(5, entry.bytes)
		return writer.bytes


## The player's own numbers.
class Sheet:
	## All that it has earned.
	var experience: int
	## The experience at which it gains a level; 0 at the highest.
	var next_level_experience: int
	## With its level, gear and effects counted, under the names that the world gives them.
	var stats: Dictionary[String, float]
	## Its abilities: those of its buttons, and then the others.
	var abilities: Array[Ability]
	## The names of the scripts' chat commands, without the slash.
	var commands: Array[String]

	static func read(reader: WireReader) -> Sheet:
		var message := Sheet.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.experience = reader.read_varint()
				16:
					message.next_level_experience = reader.read_varint()
				26:
					reader.read_entry(message.stats, 21, reader.read_float, 0.0)
				34:
					message.abilities.append(Ability.read(reader))
				42:
					message.commands.append(reader.read_string())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if experience:
			writer.write_varint(1, experience)
		if next_level_experience:
			writer.write_varint(2, next_level_experience)
		for key in stats:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_float(2, stats[key])
			writer.write_bytes(3, entry.bytes)
		for element in abilities:
			writer.write_bytes(4, element.encode())
		for element in commands:
			writer.write_string(5, element)
		return writer.bytes


## One of the player's actions.
class Ability:
	## What an action does.
	enum Kind {
		## One that this client does not know.
		UNSPECIFIED = 0,
		## It hits the target.
		MELEE = 1,
		## It hits the target from afar.
		SHOT = 2,
		## It refills a clip.
		RELOAD = 3,
		## It lessens damage while it lasts.
		BLOCK = 4,
		## It restores health.
		HEAL = 5,
		## It hits all round the target, or round the player.
		AREA = 6,
		## The world's scripts decide.
		SCRIPT = 7,
	}

	## The button that names it, if it `has_button`.
	var button: GearButton
	## What it does.
	var kind: Ability.Kind
	## How far apart the two bodies may be.
	var range_m: float
	## The least time from one use to the next.
	var cooldown_ms: int
	## The resources that each use takes.
	var cost: Dictionary[String, int]
	## The id of the item that each use takes one of, if any.
	var ammo: String
	## For an Order.
	var id: String
	## Show it as plain text.
	var name: String
	## Show it as plain text.
	var description: String
	## Whether `button` names it.
	var has_button: bool
	## How long the player must stand still to use it.
	var cast_ms: int
	## The radius of its circle, or the length of its cone, if it has either.
	var radius_m: float:
		set(value):
			radius_m = value
			has_radius_m = true
	## Whether [member radius_m] is set.
	var has_radius_m: bool
	## The width of its cone; 0 if it has none.
	var angle_deg: float
	## Its key in Cooldowns.
	var cooldown_group: String
	## Whether it is used on a target or a point, and not on the player or round it.
	var is_aimed: bool

	static func read(reader: WireReader) -> Ability:
		var message := Ability.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.button = reader.read_varint() as GearButton
				16:
					message.kind = reader.read_varint() as Ability.Kind
				29:
					message.range_m = reader.read_float()
				32:
					message.cooldown_ms = reader.read_varint()
				42:
					reader.read_entry(message.cost, 16, reader.read_varint, 0)
				50:
					message.ammo = reader.read_string()
				58:
					message.id = reader.read_string()
				66:
					message.name = reader.read_string()
				74:
					message.description = reader.read_string()
				80:
					message.has_button = reader.read_bool()
				88:
					message.cast_ms = reader.read_varint()
				101:
					message.radius_m = reader.read_float()
				109:
					message.angle_deg = reader.read_float()
				114:
					message.cooldown_group = reader.read_string()
				120:
					message.is_aimed = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if button:
			writer.write_varint(1, button)
		if kind:
			writer.write_varint(2, kind)
		if range_m:
			writer.write_float(3, range_m)
		if cooldown_ms:
			writer.write_varint(4, cooldown_ms)
		for key in cost:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_varint(2, cost[key])
			writer.write_bytes(5, entry.bytes)
		if ammo:
			writer.write_string(6, ammo)
		if id:
			writer.write_string(7, id)
		if name:
			writer.write_string(8, name)
		if description:
			writer.write_string(9, description)
		if has_button:
			writer.write_bool(10, has_button)
		if cast_ms:
			writer.write_varint(11, cast_ms)
		if has_radius_m:
			writer.write_float(12, radius_m)
		if angle_deg:
			writer.write_float(13, angle_deg)
		if cooldown_group:
			writer.write_string(14, cooldown_group)
		if is_aimed:
			writer.write_bool(15, is_aimed)
		return writer.bytes


## The player's trade, and who wants one.
class Trading:
	## The entity id of the other player; 0 if there is no trade.
	var with: int
	## This side's offer.
	var mine: Offer
	## The other side's, once it has made one.
	var theirs: Offer
	## The entity ids of the players who have made this one an offer. Make one back to see theirs.
	var suitors: PackedInt64Array
	## What each of the items in either offer is, by id.
	var items: Dictionary[String, Item]

	static func read(reader: WireReader) -> Trading:
		var message := Trading.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.with = reader.read_varint()
				18:
					message.mine = Offer.read(reader)
				26:
					message.theirs = Offer.read(reader)
				32:
					message.suitors.append(reader.read_varint())
				34:
					message.suitors.append_array(reader.read_varints())
				42:
					reader.read_entry(message.items, 18, Item.read.bind(reader), Item.new())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if with:
			writer.write_varint(1, with)
		if mine:
			writer.write_bytes(2, mine.encode())
		if theirs:
			writer.write_bytes(3, theirs.encode())
		if suitors:
			writer.write_varints(4, suitors)
		for key in items:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_bytes(2, items[key].encode())
			writer.write_bytes(5, entry.bytes)
		return writer.bytes


## One side of a trade.
class Offer:
	## What `accept` names it by.
	var number: int
	## Each with the count that is offered.
	var stacks: Array[Stack]
	## Whether the other side has accepted it.
	var is_accepted: bool

	static func read(reader: WireReader) -> Offer:
		var message := Offer.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.number = reader.read_varint()
				18:
					message.stacks.append(Stack.read(reader))
				24:
					message.is_accepted = reader.read_bool()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if number:
			writer.write_varint(1, number)
		for element in stacks:
			writer.write_bytes(2, element.encode())
		if is_accepted:
			writer.write_bool(3, is_accepted)
		return writer.bytes


## The player's party.
class Party:
	## 0 if it is in none.
	var id: int
	## Their names. The first leads.
	var members: Array[String]

	static func read(reader: WireReader) -> Party:
		var message := Party.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.id = reader.read_varint()
				18:
					message.members.append(reader.read_string())
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_varint(1, id)
		for element in members:
			writer.write_string(2, element)
		return writer.bytes


## The account that has logged in.
class Account:
	## What proves an account.
	enum Kind {
		## One that this client does not know.
		UNSPECIFIED = 0,
		## Only its secret. A world may choose to delete guests that stay away too long.
		GUEST = 1,
		## A password.
		PASSWORD = 2,
		## The game's login service.
		TOKEN = 3,
	}

	## Empty for one of the login service's.
	var name: String
	## What proves it.
	var kind: Account.Kind
	## Set only when it is new: for a new guest, and whenever a password has been given. Keep it in place of the
	## password, and log in with it from now on. One that stands for a password lasts 30 days.
	var secret: String
	## The one last played is first.
	var characters: Array[Character]
	## How many it may have.
	var max_characters: int
	## The names of the characters that it ignores.
	var ignored: Array[String]
	## The id of the world that it belongs to. One address may serve several in turn, each with its own accounts.
	var world: String
	## The revision of this file that the server speaks.
	var revision: int
	## The most bytes in one ClientMessage. A longer one ends the connection.
	var max_message_bytes: int

	static func read(reader: WireReader) -> Account:
		var message := Account.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				16:
					message.kind = reader.read_varint() as Account.Kind
				26:
					message.secret = reader.read_string()
				34:
					message.characters.append(Character.read(reader))
				40:
					message.max_characters = reader.read_varint()
				50:
					message.ignored.append(reader.read_string())
				58:
					message.world = reader.read_string()
				64:
					message.revision = reader.read_varint()
				72:
					message.max_message_bytes = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if kind:
			writer.write_varint(2, kind)
		if secret:
			writer.write_string(3, secret)
		for element in characters:
			writer.write_bytes(4, element.encode())
		if max_characters:
			writer.write_varint(5, max_characters)
		for element in ignored:
			writer.write_string(6, element)
		if world:
			writer.write_string(7, world)
		if revision:
			writer.write_varint(8, revision)
		if max_message_bytes:
			writer.write_varint(9, max_message_bytes)
		return writer.bytes


## One of an account's characters.
class Character:
	## Show it as plain text.
	var name: String
	## The id of its class.
	var class_id: String
	## Its level.
	var level: int
	## What was chosen for it.
	var appearance: Dictionary[String, int]

	static func read(reader: WireReader) -> Character:
		var message := Character.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				18:
					message.class_id = reader.read_string()
				24:
					message.level = reader.read_varint()
				34:
					reader.read_entry(message.appearance, 16, reader.read_zigzag, 0)
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if class_id:
			writer.write_string(2, class_id)
		if level:
			writer.write_varint(3, level)
		for key in appearance:
			var entry := WireWriter.new()
			entry.write_string(1, key)
			entry.write_zigzag(2, appearance[key])
			writer.write_bytes(4, entry.bytes)
		return writer.bytes


## A character is this connection's.
class Accepted:
	## The name as it was first spelled.
	var name: String
	## The same as in the Account before it.
	var secret: String

	static func read(reader: WireReader) -> Accepted:
		var message := Accepted.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.name = reader.read_string()
				18:
					message.secret = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if name:
			writer.write_string(1, name)
		if secret:
			writer.write_string(2, secret)
		return writer.bytes


## A failed login.
class LoginRefused:
	## Why a login fails.
	enum Reason {
		## A reason that this client does not know.
		UNSPECIFIED = 0,
		## The name is empty, too long, or has invisible characters.
		INVALID_NAME = 1,
		## The name is another account's, or the secret is missing, wrong or out of date.
		NAME_TAKEN = 2,
		## The character is being played, and this login cannot replace that one; or this connection has one.
		ALREADY_ONLINE = 3,
		## The class or the appearance is not on offer.
		INVALID_CHOICE = 4,
		## An operator has banned the account.
		BANNED = 5,
		## No account has that name and password.
		WRONG_PASSWORD = 6,
		## The password is too short or too long.
		WEAK_PASSWORD = 7,
		## The token is not signed by the login service, is out of date, or lacks a claim; or there is none, and the
		## world takes only tokens.
		INVALID_TOKEN = 8,
		## The world makes no new guests.
		NO_GUESTS = 9,
		## A new account needs an invite code, and this one is missing, wrong or used up.
		NO_INVITE = 10,
		## Only staff are let in just now.
		STAFF_ONLY = 11,
		## `client_version` is too low.
		OLD_CLIENT = 12,
		## The account has as many characters as it may.
		TOO_MANY_CHARACTERS = 13,
		## A limit has been reached, which `detail` names. Try again later.
		LIMIT = 14,
		## Play came before a login.
		NOT_LOGGED_IN = 15,
		## The server cannot reach its database. Try again later.
		UNAVAILABLE = 16,
		## The world's scripts do not allow a new account or character that name.
		NAME_DENIED = 17,
		## The login `is_resuming`, and the player has meanwhile logged in on another client.
		REPLACED = 18,
	}

	## For programs.
	var reason: LoginRefused.Reason
	## For people.
	var detail: String

	static func read(reader: WireReader) -> LoginRefused:
		var message := LoginRefused.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.reason = reader.read_varint() as LoginRefused.Reason
				18:
					message.detail = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if reason:
			writer.write_varint(1, reason)
		if detail:
			writer.write_string(2, detail)
		return writer.bytes


## The player's place in the world, and the world's rules.
class Entered:
	## The id of the player's own entity.
	var id: int
	## The world's name.
	var world: String
	## The map that the player is on.
	var map: Map
	## Where the player is.
	var position: Vector3:
		set(value):
			position = value
			has_position = true
	## Whether [member position] is set.
	var has_position: bool
	## Whether players can fight each other.
	var pvp: bool
	## The time between two ticks.
	var tick_ms: int
	## Entities come into view at this distance, and leave it 10% farther out.
	var view_radius_m: float
	## A connection that sends nothing for this long is closed.
	var idle_timeout_s: int
	## The world's clock. The time of day is `clock_ms` modulo `day_length_ms`, with midnight at 0.
	var clock_ms: int
	## The length of a day and a night.
	var day_length_ms: int
	## The side of a zone. A client needs it only to draw the borders.
	var zone_size_m: float
	## The name of the resource at whose end an entity dies.
	var health: String
	## Moves within this distance are sent every tick, those within twice it every second tick, and the rest every
	## fourth. It is 0 if all are sent every tick.
	var full_rate_m: float

	static func read(reader: WireReader) -> Entered:
		var message := Entered.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.id = reader.read_varint()
				18:
					message.world = reader.read_string()
				26:
					message.map = Map.read(reader)
				34:
					message.position = reader.read_point()
				40:
					message.pvp = reader.read_bool()
				48:
					message.tick_ms = reader.read_varint()
				61:
					message.view_radius_m = reader.read_float()
				64:
					message.idle_timeout_s = reader.read_varint()
				72:
					message.clock_ms = reader.read_varint()
				80:
					message.day_length_ms = reader.read_varint()
				93:
					message.zone_size_m = reader.read_float()
				98:
					message.health = reader.read_string()
				109:
					message.full_rate_m = reader.read_float()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_varint(1, id)
		if world:
			writer.write_string(2, world)
		if map:
			writer.write_bytes(3, map.encode())
		if has_position:
			writer.write_point(4, position)
		if pvp:
			writer.write_bool(5, pvp)
		if tick_ms:
			writer.write_varint(6, tick_ms)
		if view_radius_m:
			writer.write_float(7, view_radius_m)
		if idle_timeout_s:
			writer.write_varint(8, idle_timeout_s)
		if clock_ms:
			writer.write_varint(9, clock_ms)
		if day_length_ms:
			writer.write_varint(10, day_length_ms)
		if zone_size_m:
			writer.write_float(11, zone_size_m)
		if health:
			writer.write_string(12, health)
		if full_rate_m:
			writer.write_float(13, full_rate_m)
		return writer.bytes


## One of the world's maps.
class Map:
	## Its id.
	var id: String
	## The corner with the least X and Z.
	var min: Vector3:
		set(value):
			min = value
			has_min = true
	## Whether [member min] is set.
	var has_min: bool
	## The corner with the greatest X and Z.
	var max: Vector3:
		set(value):
			max = value
			has_max = true
	## Whether [member max] is set.
	var has_max: bool
	## The side of a cell of its terrain, which the HTTP port serves: see docs/browser.md.
	var cell_m: float

	static func read(reader: WireReader) -> Map:
		var message := Map.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.id = reader.read_string()
				18:
					message.min = reader.read_point()
				26:
					message.max = reader.read_point()
				37:
					message.cell_m = reader.read_float()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if id:
			writer.write_string(1, id)
		if has_min:
			writer.write_point(2, min)
		if has_max:
			writer.write_point(3, max)
		if cell_m:
			writer.write_float(4, cell_m)
		return writer.bytes


## Answers a ping, at the next tick.
class Pong:
	## The number in the ping.
	var nonce: int
	## The world's clock.
	var clock_ms: int

	static func read(reader: WireReader) -> Pong:
		var message := Pong.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.nonce = reader.read_varint()
				16:
					message.clock_ms = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if nonce:
			writer.write_varint(1, nonce)
		if clock_ms:
			writer.write_varint(2, clock_ms)
		return writer.bytes


## A move that the player did not walk.
class Teleported:
	## The map that the player is on now.
	var map: Map
	## Where on it.
	var position: Vector3:
		set(value):
			position = value
			has_position = true
	## Whether [member position] is set.
	var has_position: bool

	static func read(reader: WireReader) -> Teleported:
		var message := Teleported.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				10:
					message.map = Map.read(reader)
				18:
					message.position = reader.read_point()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if map:
			writer.write_bytes(1, map.encode())
		if has_position:
			writer.write_point(2, position)
		return writer.bytes


## A request that had no effect.
class Refused:
	## The kinds of request.
	enum Action {
		## A kind that this client does not know.
		UNSPECIFIED = 0,
		## `move_to`, `move_input`, `steer`, `go_to`, `turn` or `show_direction`.
		MOVE = 1,
		## `animate`.
		ANIMATE = 2,
		## `chat`.
		CHAT = 3,
		## `target`.
		TARGET = 4,
		## `act` or `auto_attack`, perhaps some swings later.
		ATTACK = 5,
		## `respawn`.
		RESPAWN = 6,
		## A request from `equip` to `merge`.
		ITEM = 7,
		## `offer`, `accept` or `cancel_trade`; or the trade has ended by itself.
		TRADE = 8,
		## A request from `invite` to `leave_party`.
		PARTY = 9,
		## A request from `set_password` to `report`.
		ACCOUNT = 10,
		## `talk`, `custom`, a request about a window, or a script's chat command.
		SCRIPT = 11,
		## `pet_order`.
		PET = 12,
	}

	## Why a request is refused.
	enum Reason {
		## A reason that this client does not know.
		UNSPECIFIED = 0,
		## No Hello has been accepted.
		NOT_LOGGED_IN = 1,
		## A number was NaN or infinite.
		NOT_FINITE = 2,
		## There is no way to the destination.
		UNREACHABLE = 3,
		## The search for a way gave up; try somewhere nearer.
		TOO_FAR = 4,
		## No entity in view has that id.
		UNKNOWN_TARGET = 5,
		## Nobody of that name is online.
		NOT_ONLINE = 6,
		## The text is too long.
		TOO_LONG = 7,
		## Too many requests in too short a time. `detail` names the limit.
		TOO_FAST = 8,
		## The server does not know that request or channel.
		UNSUPPORTED = 9,
		## The player is dead.
		DEAD = 10,
		## The player is alive.
		NOT_DEAD = 11,
		## The player is stunned.
		STUNNED = 12,
		## The action needs a target.
		NO_TARGET = 13,
		## The target cannot be fought by this player.
		NOT_ATTACKABLE = 14,
		## The target has no health left.
		TARGET_DEAD = 15,
		## The target, the pile or the other player is too far away.
		OUT_OF_RANGE = 16,
		## The terrain is in the way.
		NO_LINE_OF_SIGHT = 17,
		## The player or the target is in a safe area.
		SAFE_AREA = 18,
		## The player has no ability for that button, or of that id.
		NO_SUCH_ACTION = 19,
		## The cooldown is not over, or another action is already waiting.
		NOT_READY = 20,
		## The player lacks the resources.
		CANNOT_PAY = 21,
		## The bag has none of the ammunition.
		NO_AMMO = 22,
		## The clip is empty.
		NOT_LOADED = 23,
		## The stack or the pile is not there, or no longer is.
		NO_SUCH_ITEM = 24,
		## The bag has no room for another stack.
		BAG_FULL = 25,
		## The count is 0 or too large, or the stack is full.
		BAD_COUNT = 26,
		## The item cannot be worn, consumed, merged or offered like that.
		WRONG_ITEM = 27,
		## The pile is its killer's for now.
		CLAIMED = 28,
		## The player has only just dropped the pile.
		COOLING_OFF = 29,
		## The disk is slow, or the items kept changing; try again.
		BUSY = 30,
		## There is no trade, or that entity is not another player.
		NO_TRADE = 31,
		## The other side's offer does not have that number.
		OFFER_CHANGED = 32,
		## The offer has too many stacks, or one twice.
		BAD_OFFER = 33,
		## The other side has left the trade, or could not make it.
		PARTNER_LEFT = 34,
		## The player, or the one named, is not in the party.
		NOT_IN_PARTY = 35,
		## Only the leader invites and kicks.
		NOT_LEADER = 36,
		## The guest is in a party already.
		ALREADY_IN_PARTY = 37,
		## The party has 8 members.
		PARTY_FULL = 38,
		## That player has not invited this one.
		NOT_INVITED = 39,
		## 32 of the player's drops lie near it already.
		LITTERED = 40,
		## An operator has muted the player.
		MUTED = 41,
		## No other account has a character of that name.
		UNKNOWN_NAME = 42,
		## This account has no character of that name.
		NOT_YOURS = 43,
		## The character is in the world.
		IN_PLAY = 44,
		## The account ignores or has reported as many as it may.
		LIST_FULL = 45,
		## The old password is wrong.
		WRONG_PASSWORD = 46,
		## The new password is too short or too long.
		WEAK_PASSWORD = 47,
		## The account is the login service's.
		NO_PASSWORD = 48,
		## No script answers to that NPC or name, or that choice is not on offer.
		NO_SCRIPT = 49,
		## The script has failed, and nothing has changed. The server's log says why.
		SCRIPT_FAILED = 50,
		## The value of `custom` is not JSON.
		NOT_JSON = 51,
		## The world's scripts have refused it. `detail` has their reason.
		DENIED = 52,
		## The player moved, or was stunned or killed, before its cast landed.
		INTERRUPTED = 53,
		## The player has no living pet.
		NO_PET = 54,
		## No such window is open, or it has no such button or input.
		NOT_OFFERED = 55,
		## A bound stack cannot be dropped or traded.
		BOUND = 56,
		## The player is not in that channel, or may only listen.
		NOT_IN_CHANNEL = 57,
		## A warp would open an instance, and the world or the account has its limit of them.
		TOO_MANY_INSTANCES = 58,
		## No answer came from the node that runs chat and parties. The request may have been carried out.
		OUTCOME_UNKNOWN = 59,
		## Something later took the request's place: a move before a `go_to` had its route, or a second `accept`.
		SUPERSEDED = 60,
	}

	## What was asked.
	var action: Refused.Action
	## For programs.
	var reason: Refused.Reason
	## For people.
	var detail: String

	static func read(reader: WireReader) -> Refused:
		var message := Refused.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.action = reader.read_varint() as Refused.Action
				16:
					message.reason = reader.read_varint() as Refused.Reason
				26:
					message.detail = reader.read_string()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if action:
			writer.write_varint(1, action)
		if reason:
			writer.write_varint(2, reason)
		if detail:
			writer.write_string(3, detail)
		return writer.bytes


## Why the server is closing the connection. The character is saved once any fight that it is in is over.
class Goodbye:
	## Why a connection is closed.
	enum Reason {
		## A reason that this client does not know.
		UNSPECIFIED = 0,
		## A frame could not be read.
		MALFORMED = 1,
		## The server does not speak the version in Hello.
		VERSION = 2,
		## Nothing was received for too long.
		IDLE = 3,
		## The client does not read what it is sent.
		TOO_SLOW = 4,
		## The character logged in on another connection, or the account's password was changed. A connection in the
		## lobby learns of that, or of a ban, only at its next request.
		REPLACED = 5,
		## The server is stopping.
		STOPPING = 6,
		## An operator has kicked, banned, renamed or deleted the player.
		KICKED = 7,
		## A limit has been reached, which `detail` names.
		LIMIT = 8,
	}

	## For programs.
	var reason: Goodbye.Reason
	## For people.
	var detail: String
	## With REASON_VERSION: the version that the server speaks.
	var version: int

	static func read(reader: WireReader) -> Goodbye:
		var message := Goodbye.new()
		var end := reader.open_message()
		while reader.offset < end:
			var tag := reader.read_varint()
			match tag:
				8:
					message.reason = reader.read_varint() as Goodbye.Reason
				18:
					message.detail = reader.read_string()
				24:
					message.version = reader.read_varint()
				_:
					reader.skip(tag)
		reader.close_message(end)
		return message

	func encode() -> PackedByteArray:
		var writer := WireWriter.new()
		if reason:
			writer.write_varint(1, reason)
		if detail:
			writer.write_string(2, detail)
		if version:
			writer.write_varint(3, version)
		return writer.bytes
