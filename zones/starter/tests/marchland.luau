--!strict
-- The types of Marchland's world tests, for editors and type checkers. `marchland test` has its own of this module,
-- and does not read this file. docs/world-tests.md in Marchland's repository explains each entry.

-- Another player, an NPC or an object, as it was when the player saw it.
export type Seen = {
	id: number,
	name: string,
	template: string,
	x: number,
	z: number,
	health: number,
	effects: { string },
	stacks: { [string]: number },
	faction: string,
	is_blocking: boolean,
	properties: { [string]: any },
}

-- An open window: its texts and the ids of its items in order, and the actions of its enabled buttons.
export type Window = { title: string, texts: { string }, items: { string }, actions: { string } }

export type Stack = { id: string, item: string, count: number, worn: string?, data: any }

export type Job = { key: string, at_s: number, value: any }

export type Dialogue = { text: string, choices: { string } }

-- A player that the test controls. It stays good through logouts and crashes.
export type Player = {
	name: string,
	id: number,
	map: string,
	-- The key of the instance that the player is in.
	instance: string?,
	x: number,
	z: number,
	class: string,
	level: number,
	experience: number,
	health: number,
	is_dead: boolean,
	effects: { string },
	shown: { string },
	heard: { string },
	dialogue: Dialogue?,
	abilities: { string },
	pet: Seen?,
	uid: string,
	channels: { string },

	count: (self: Player, item: string) -> number,
	stacks: (self: Player, item: string?) -> { Stack },
	resource: (self: Player, name: string) -> number,
	stat: (self: Player, name: string) -> number,
	get: (self: Player, key: string) -> any,
	property: (self: Player, id: string) -> any,
	window: (self: Player, name: string) -> Window?,
	received: (self: Player, name: string) -> { any },
	sees: (self: Player, template_or_name: string) -> { Seen },

	-- What a client can do. If the server refuses, the test fails.
	say: (self: Player, text: string) -> (),
	chat: (self: Player, channel: string, text: string) -> (),
	walk_to: (self: Player, x: number, z: number) -> (),
	talk: (self: Player, npc: string) -> (),
	choose: (self: Player, choice: string) -> (),
	send: (self: Player, name: string, value: any) -> (),
	use: (self: Player, item: string) -> (),
	equip: (self: Player, item: string) -> (),
	unequip: (self: Player, item: string) -> (),
	drop: (self: Player, item: string, count: number?) -> (),
	pick_up: (self: Player, item: string) -> (),
	offer: (self: Player, partner: string, item: string?, count: number?) -> (),
	accept: (self: Player) -> (),
	attack: (self: Player, enemy: string) -> (),
	kill: (self: Player, enemy: string) -> (),
	cast: (self: Player, ability: string, target_or_x: (string | number)?, z: number?) -> (),
	order_pet: (self: Player, order: "follow" | "stay" | "attack" | "dismiss", enemy: string?) -> (),
	press: (self: Player, window: string, action: string, values: { [string]: string }?) -> (),
	invite: (self: Player, name: string) -> (),
	join_party: (self: Player, inviter: string) -> (),
	leave_party: (self: Player) -> (),
	respawn: (self: Player) -> (),
	log_out: (self: Player) -> (),
	log_in: (self: Player) -> (),
	request: (self: Player, message: any) -> (),

	-- What sets a test up.
	teleport: (self: Player, map: string, x: number, z: number, key: string?) -> (),
	give: (self: Player, item: string, count: number?, data: any) -> (),
	give_experience: (self: Player, amount: number) -> (),
	set: (self: Player, key: string, value: any) -> (),
	mute: (self: Player) -> (),
	delete: (self: Player) -> (),
}

export type World = {
	time: number,
	join: (self: World, name: string, class: string?, language: string?) -> Player,
	wait: (self: World, seconds: number) -> (),
	wait_until: (self: World, condition: () -> boolean, seconds: number?) -> (),
	skip: (self: World, seconds: number) -> (),
	crash: (self: World) -> (),

	record: (self: World, table: string, key: string) -> any,
	set_record: (self: World, table: string, key: string, value: any) -> (),
	-- The data of each open instance of a map, by its key.
	instances: (self: World, map: string) -> { [string]: { [string]: any } },
	close_instance: (self: World, map: string, key: string) -> (),
	container: (self: World, key: string) -> { Stack },
	jobs: (self: World, name: string) -> { Job },
	posted: (self: World, webhook: string) -> { any },
	call: (self: World, name: string, value: any, idempotency_key: string?) -> any,
}

export type Test = {
	case: (name: string, body: (world: World) -> ()) -> (),
	equal: (actual: any, expected: any) -> (),
	refused: (reason: string, body: () -> ()) -> (),
}

return (nil :: any) :: Test
