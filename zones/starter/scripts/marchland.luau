--!strict
-- The types of Marchland's scripts, for editors and type checkers. The server has its own of this module, and does
-- not read this file. docs/scripts.md in Marchland's repository has the rules and the limits.
-- This file is generated from the table in src/script/api/ of that repository.

export type Choice = { id: string, text: string }

-- A player or an NPC. It is good only during the hook that it was given to. Distances are metres.
export type Entity = {
	-- Identifies the entity for as long as it is in the world.
	id: number,
	-- The name that players see.
	name: string,
	-- The id of its class or NPC template.
	template: string,
	-- Whether it is a player, and not an NPC.
	is_player: boolean,
	-- Its level.
	level: number,
	-- The id of the map that it is on.
	map: string,
	-- Its position along X.
	x: number,
	-- Its position along Z.
	z: number,
	-- Returns the distance to another entity.
	distance: (self: Entity, other: Entity) -> number,
	-- Returns up to 64 players that are alive and within view, the nearest first.
	players_near: (self: Entity, radius: number) -> { Entity },
	-- Returns up to 64 NPCs that are alive and within view, the nearest first.
	npcs_near: (self: Entity, radius: number) -> { Entity },

	-- Reads script data. A player's data is stored. An NPC's lasts until it dies or gives up a fight.
	get: (self: Entity, key: string) -> any,
	-- Writes the script data of the hook's own entity. Setting nil removes the key.
	set: (self: Entity, key: string, value: any) -> (),

	-- Players only. Returns how many are in the bag.
	count: (self: Entity, item: string) -> number,
	-- Players only. Returns the id of the item worn in the slot.
	worn: (self: Entity, slot: string) -> string?,
	-- Players only. Removes items, by default one. Taking more than the player has fails the hook.
	take: (self: Entity, item: string, count: number?) -> (),
	-- Players only. Adds items, by default one.
	give: (self: Entity, item: string, count: number?) -> (),
	-- Players only. Adds experience.
	give_experience: (self: Entity, amount: number) -> (),

	-- Whether an operator has muted it.
	is_muted: boolean,
	-- Speaks to everyone in view, unless the speaker is muted.
	say: (self: Entity, text: string) -> (),
	-- Players only. Shows text on the player's screen.
	tell: (self: Entity, text: string) -> (),
	-- Players only. Opens a dialogue with up to 16 choices. Only in `on.talk`.
	ask: (self: Entity, text: string, choices: { Choice }?) -> (),
	-- Players only. Sends `custom` to the player's client.
	send: (self: Entity, name: string, value: any) -> (),

	-- Whether it is dead.
	is_dead: boolean,
	-- The health that it has left.
	health: number,
	-- Its health when unhurt.
	max_health: number,
	-- Whom it has selected, or is fighting.
	target: Entity?,
	-- Returns what is left of a resource.
	resource: (self: Entity, name: string) -> number,
	-- Returns a stat.
	stat: (self: Entity, name: string) -> number,
	-- Tells whether an effect is active.
	has_effect: (self: Entity, effect: string) -> boolean,
	-- Applies an effect, unless the entity is dead.
	afflict: (self: Entity, effect: string) -> (),
	-- Refills a resource by an amount, unless the entity is dead.
	restore: (self: Entity, resource: string, amount: number) -> (),
	-- NPCs only. Attacks a player, within the NPC's leash.
	attack: (self: Entity, player: Entity) -> (),

	-- Players only. Moves the player to ground within 4 m of the point.
	teleport: (self: Entity, map: string, x: number, z: number) -> (),
	-- NPCs only. Walks to a point, within the NPC's leash. An NPC walks only while out of combat.
	walk_to: (self: Entity, x: number, z: number) -> (),

	-- Creates an NPC within view, by default at the entity. The NPC does not respawn. It leaves once `seconds` (60)
	-- have passed and it is out of combat.
	spawn: (self: Entity, npc: string, x: number?, z: number?, seconds: number?) -> (),

	-- Starts a timer. The value is optional, and is passed to `on.timer`.
	after: (self: Entity, seconds: number, timer: string, value: any) -> (),
	-- Tells whether a timer of that name is waiting.
	has_timer: (self: Entity, timer: string) -> boolean,
	-- Cancels every timer of that name.
	cancel: (self: Entity, timer: string) -> (),
}

-- In place of an NPC's id, "*" is every NPC.
export type Hooks = {
	-- Runs when the player enters the world. Resuming a dropped connection does not count.
	login: ((player: Entity) -> ()) -> (),

	-- Runs once for each character that was created before the hook was added, ahead of its other transaction
	-- hooks.
	migrate: (version: number, (player: Entity) -> ()) -> (),

	-- Runs when the player uses the item. The item is not used up unless the hook takes it.
	use: (item: string, (player: Entity) -> ()) -> (),

	-- Runs when the player talks to the NPC, within `trade_m`. `choice` is nil at first, then the id of a choice
	-- that `ask` offered.
	talk: (npc: string, (player: Entity, npc: Entity, choice: string?) -> ()) -> (),
	-- Runs when the player says `/name text`, dead or alive. Case matters, and a line that names no command is
	-- ordinary chat.
	command: (name: string, (player: Entity, text: string) -> ()) -> (),
	-- Runs when the client sends `custom`. Validate the value, which can be any JSON.
	message: (name: string, (player: Entity, value: any) -> ()) -> (),

	-- Runs when a hit has landed on a player. `amount` is the damage after defence; return a number to replace it.
	-- Damage from effects does not run the hook.
	player_damage: ((player: Entity, attacker: Entity?, amount: number) -> ...number) -> (),
	-- Runs when a hit has landed on the NPC. `amount` is the damage after defence; return a number to replace it.
	-- Damage from effects does not run the hook.
	damage: (npc: string, (npc: Entity, attacker: Entity?, amount: number) -> ...number) -> (),
	-- Runs when the player dies.
	player_death: ((player: Entity, killer: Entity?) -> ()) -> (),
	-- Runs when the NPC dies.
	death: (npc: string, (npc: Entity, killer: Entity?) -> ()) -> (),
	-- Runs when an NPC dies that the player, or a party member in view, has wounded. `template` is the NPC's. The
	-- hook runs once for each kill, even across a crash or logout.
	kill: (npc: string, (player: Entity, template: string) -> ()) -> (),

	-- Runs when the player enters the area, however briefly.
	enter: (area: string, (player: Entity) -> ()) -> (),
	-- Runs when the player leaves the area, however briefly.
	leave: (area: string, (player: Entity) -> ()) -> (),

	-- Runs when the NPC appears, or gets home after giving up a fight.
	spawn: (npc: string, (npc: Entity) -> ()) -> (),
	-- Runs every second, while a player is near.
	think: (npc: string, (npc: Entity) -> ()) -> (),

	-- Runs when a timer is due. NPCs can have timers too, and their hooks are not transactions.
	timer: (name: string, (entity: Entity, value: any) -> ()) -> (),
}

return (nil :: any) :: Hooks
