--!strict
-- The types of Marchland's scripts, for editors and type checkers. The server has its own of this module, and does
-- not read this file. docs/scripts.md in Marchland's repository has the rules and the limits.

export type Choice = { id: string, text: string }

-- A player or an NPC. It is good only during the hook that it was given to. Distances are metres.
export type Entity = {
	id: number,
	name: string,
	-- The id of its class or NPC template.
	template: string,
	is_player: boolean,
	is_dead: boolean,
	-- Whether an operator has muted it.
	is_muted: boolean,
	level: number,
	map: string,
	x: number,
	z: number,
	health: number,
	max_health: number,
	-- Whom it has selected, or is fighting.
	target: Entity?,

	resource: (self: Entity, name: string) -> number,
	stat: (self: Entity, name: string) -> number,
	has_effect: (self: Entity, effect: string) -> boolean,
	distance: (self: Entity, other: Entity) -> number,
	-- The living, the nearest first.
	players_near: (self: Entity, radius: number) -> { Entity },
	npcs_near: (self: Entity, radius: number) -> { Entity },

	-- A player's data is stored. An NPC's lasts until it dies or gives up a fight.
	get: (self: Entity, key: string) -> any,
	set: (self: Entity, key: string, value: any) -> (),

	-- Players only. What one hook takes, gives and sets is stored together, or not at all.
	count: (self: Entity, item: string) -> number,
	worn: (self: Entity, slot: string) -> string?,
	take: (self: Entity, item: string, count: number?) -> (),
	give: (self: Entity, item: string, count: number?) -> (),
	give_experience: (self: Entity, amount: number) -> (),

	-- Players only.
	tell: (self: Entity, text: string) -> (),
	ask: (self: Entity, text: string, choices: { Choice }?) -> (),
	send: (self: Entity, name: string, value: any) -> (),
	teleport: (self: Entity, map: string, x: number, z: number) -> (),

	-- NPCs only.
	walk_to: (self: Entity, x: number, z: number) -> (),
	attack: (self: Entity, player: Entity) -> (),

	say: (self: Entity, text: string) -> (),
	afflict: (self: Entity, effect: string) -> (),
	restore: (self: Entity, resource: string, amount: number) -> (),
	spawn: (self: Entity, npc: string, x: number?, z: number?, seconds: number?) -> (),
	after: (self: Entity, seconds: number, timer: string, value: any) -> (),
	has_timer: (self: Entity, timer: string) -> boolean,
	cancel: (self: Entity, timer: string) -> (),
}

-- In place of an NPC's id, "*" is every NPC.
export type Hooks = {
	talk: (npc: string, (player: Entity, npc: Entity, choice: string?) -> ()) -> (),
	use: (item: string, (player: Entity) -> ()) -> (),
	command: (name: string, (player: Entity, text: string) -> ()) -> (),
	message: (name: string, (player: Entity, value: any) -> ()) -> (),
	enter: (area: string, (player: Entity) -> ()) -> (),
	leave: (area: string, (player: Entity) -> ()) -> (),
	kill: (npc: string, (player: Entity, template: string) -> ()) -> (),
	login: ((player: Entity) -> ()) -> (),
	migrate: (version: number, (player: Entity) -> ()) -> (),
	player_death: ((player: Entity, killer: Entity?) -> ()) -> (),
	-- These two may return a number, which takes the place of the amount.
	player_damage: ((player: Entity, attacker: Entity?, amount: number) -> ...number) -> (),
	damage: (npc: string, (npc: Entity, attacker: Entity?, amount: number) -> ...number) -> (),
	spawn: (npc: string, (npc: Entity) -> ()) -> (),
	think: (npc: string, (npc: Entity) -> ()) -> (),
	death: (npc: string, (npc: Entity, killer: Entity?) -> ()) -> (),
	timer: (name: string, (entity: Entity, value: any) -> ()) -> (),
}

return (nil :: any) :: Hooks
