--!strict
-- The types of Marchland's scripts, for editors and type checkers. The server has its own of this module, and does
-- not read this file. docs/scripts.md in Marchland's repository has the rules and the limits.
-- This file is generated from the table in src/script/api/ of that repository.

export type Stack = { id: string, item: string, count: number, worn: string?, data: any }

export type Item = { id: string, name: string, stack: number, slot: string?, stats: { [string]: number } }

export type Text = string | { [string]: any }

export type Choice = { id: string, text: any }

export type Channel = "say" | "world" | "party" | "whisper" | "name" | string

export type Window = { title: Text?, widgets: { any } }

export type Point = { x: number, z: number }

export type Attack = { ability: string, power: number, is_magical: boolean, is_critical: boolean }

export type Drop = { item: string, count: number, data: any? }

export type Npc = { id: string, name: string, level: number }

export type Row = { key: string, value: any }

export type Query = { index: string?, prefix: any?, descending: boolean?, limit: number?, after: (Row | string)? }

export type TableDefinition = { indexes: { [string]: { string } }?, replicated: boolean? }

export type Character = { uid: string, name: string, is_online: boolean }

-- A player, an NPC or an object. It is good only during the hook that it was given to. Distances are metres.
export type Entity = {
	-- Identifies the entity for as long as it is in the world.
	id: number,
	-- The name that players see.
	name: string,
	-- The id of its class, NPC template or object.
	template: string,
	-- Whether it is a player.
	is_player: boolean,
	-- Its level.
	level: number,
	-- The id of the map that it is on.
	map: string,
	-- Its position along X.
	x: number,
	-- Its position along Z.
	z: number,
	-- The way that it faces, in degrees: 0 along +Z, and 90 along +X.
	heading: number,

	-- Returns the distance to another entity.
	distance: (self: Entity, other: Entity) -> number,
	-- Tells whether no wall or blocking object lies between the two.
	can_see: (self: Entity, other: Entity) -> boolean,
	-- Lists the players round the entity.
	players_near: (self: Entity, radius: number) -> { Entity },
	-- Lists the NPCs round the entity, pets included.
	npcs_near: (self: Entity, radius: number) -> { Entity },
	-- Lists the objects round the entity.
	objects_near: (self: Entity, radius: number) -> { Entity },
	-- Lists the players and NPCs round a point.
	in_circle: (self: Entity, x: number, z: number, radius: number) -> { Entity },
	-- Lists the players and NPCs ahead of the entity, in a cone that is this wide in all.
	in_cone: (self: Entity, length: number, degrees: number) -> { Entity },

	-- Reads script data. A player's and an object's are stored. An NPC's lasts until it dies or gives up a fight. A
	-- [property](scripts.md#properties) that is not set has its table's value.
	get: (self: Entity, key: string) -> any,
	-- Writes script data. Setting nil removes the key. Besides its own entity's data, a hook can set any object's,
	-- any NPC's properties, and any player's properties that are not stored.
	set: (self: Entity, key: string, value: any) -> (),

	-- Players only. Returns how many are in the bag.
	count: (self: Entity, item: string) -> number,
	-- Players only. Returns the id of the item worn in the slot.
	worn: (self: Entity, slot: string) -> string?,
	-- Players only. Lists the stacks, worn ones included.
	stacks: (self: Entity) -> { Stack },
	-- Players only. Returns how many more fit in the bag, if they have that data.
	room_for: (self: Entity, item: string, data: any) -> number,
	-- Players only. Removes items: by default one of an item, or all of a stack. Stacks with no data go first.
	-- Taking more than the player has fails the hook.
	take: (self: Entity, item: string | Stack, count: number?) -> (),
	-- Players only. Adds items, by default one. They can have [data](shared-state.md#data-on-stacks).
	give: (self: Entity, item: string, count: number?, data: any) -> (),
	-- Players only. Moves items to a container, with their data. They are chosen as in `take`.
	move: (self: Entity, item: string | Stack, to: Container, count: number?) -> (),
	-- Players only. Replaces the data of a whole stack. Nil removes it.
	set_stack_data: (self: Entity, stack: Stack, data: any) -> (),
	-- Players only. Adds experience.
	give_experience: (self: Entity, amount: number) -> (),

	-- Players only. Returns a base stat.
	base_stat: (self: Entity, name: string) -> number,
	-- Players only. Replaces a base stat, which may be one that the class lacks. Nil goes back to the class's
	-- value.
	set_base_stat: (self: Entity, name: string, value: number?) -> (),
	-- Players only. Changes the class. The player keeps its experience, items, learned abilities and base stats.
	set_class: (self: Entity, class: string) -> (),

	-- Whether an operator has muted it.
	is_muted: boolean,
	-- Speaks to everyone in view, unless the speaker is muted.
	say: (self: Entity, text: Text) -> (),
	-- Players only. Shows text on the player's screen.
	tell: (self: Entity, text: Text) -> (),
	-- Players only. Opens a dialogue with up to 16 choices. Only in `on.talk` and `on.interact`.
	ask: (self: Entity, text: Text, choices: { Choice }?) -> (),
	-- Players only. Sends `custom` to the player's client.
	send: (self: Entity, name: string, value: any) -> (),

	-- Players only. Shows a window, in place of any of that name. A ninth window closes one of the others.
	open: (self: Entity, name: string, window: Window) -> (),
	-- Players only. Closes a window.
	close: (self: Entity, name: string) -> (),
	-- Players only. Tells whether the player has a window open.
	is_open: (self: Entity, name: string) -> boolean,

	-- Whether it is dead.
	is_dead: boolean,
	-- Whether it is a player that is [in a fight](combat.md#death-levels-and-leaving).
	is_in_combat: boolean,
	-- The health that it has left.
	health: number,
	-- Its health when unhurt.
	max_health: number,
	-- Whom it has selected, or is fighting.
	target: Entity?,
	-- Returns what is left of a resource.
	resource: (self: Entity, name: string) -> number,
	-- Returns a stat, or 0 for one that the entity lacks.
	stat: (self: Entity, name: string) -> number,
	-- Refills a resource by an amount, unless the entity is dead.
	restore: (self: Entity, resource: string, amount: number) -> (),
	-- Takes an amount of a resource, and returns true. If there is too little, it takes none and returns false.
	-- Health cannot be spent to the last point.
	spend: (self: Entity, resource: string, amount: number) -> boolean,
	-- Hits the target for exactly this amount, with no miss, defence or block. The entity gets the threat and the
	-- credit for a kill, and the target's damage hook runs.
	damage: (self: Entity, target: Entity, amount: number) -> (),
	-- Restores the target's health, and shows that as a heal by the entity.
	heal: (self: Entity, target: Entity, amount: number) -> (),
	-- Players only. Brings a dead player back where it lies, with this share of its resources, by default all.
	revive: (self: Entity, percent: number?) -> (),

	-- Uses an ability on an entity, at a point, or by default on the entity's target. The entity need not have the
	-- ability, but its range, cost and cooldown apply. It begins when the swing under way is over.
	cast: (self: Entity, ability: string, target_or_x: (Entity | number)?, z: number?) -> (),
	-- Tells whether the entity has an ability.
	knows: (self: Entity, ability: string) -> boolean,
	-- Players only. Returns the seconds until the ability is ready.
	cooldown: (self: Entity, ability: string) -> number,
	-- Players only. Teaches an ability for good, whatever the player's class and level.
	learn: (self: Entity, ability: string) -> (),
	-- Players only. Takes away an ability that `learn` has taught.
	forget: (self: Entity, ability: string) -> (),

	-- Tells whether an effect is active.
	has_effect: (self: Entity, effect: string) -> boolean,
	-- Returns how many stacks of an effect the entity has.
	effect_stacks: (self: Entity, effect: string) -> number,
	-- Applies an effect, unless the entity is dead. An effect that is active starts its time again, and gains a
	-- stack if it has room for one.
	afflict: (self: Entity, effect: string) -> (),
	-- Ends an effect, with all its stacks.
	remove_effect: (self: Entity, effect: string) -> (),

	-- The id of its faction.
	faction: string?,
	-- Puts the entity in a faction. Nil goes back to that of its class or template. A player's faction is saved,
	-- and an NPC's lasts until it dies. A pet always has its owner's.
	set_faction: (self: Entity, faction: string?) -> (),
	-- Tells whether the combat rules let the entity harm another, where they both stand.
	can_harm: (self: Entity, other: Entity) -> boolean,
	-- Players only. Returns the player, and then the members of its party that are within view, dead or alive.
	party_members: (self: Entity) -> { Entity },
	-- NPCs only. Attacks a player or a hostile NPC, within the NPC's leash.
	attack: (self: Entity, enemy: Entity) -> (),
	-- NPCs only. Changes an enemy's threat, as a taunt does. A point of damage is a point of threat. A negative
	-- amount lowers the threat, to no less than 1.
	add_threat: (self: Entity, enemy: Entity, amount: number) -> (),
	-- NPCs only. Returns an enemy's threat. Only in the NPC's own hooks.
	threat: (self: Entity, enemy: Entity) -> number,
	-- NPCs only. Returns those that the NPC is fighting, with the most threat first. Only in the NPC's own hooks.
	enemies: (self: Entity) -> { Entity },

	-- Moves the entity to ground within 4 m of the point. An NPC moves only within its leash. With a `key`, a
	-- player enters that [instance](instances.md) of the map, which opens if need be.
	teleport: (self: Entity, map: string, x: number, z: number, key: string?) -> (),
	-- NPCs only. Walks to a point, within the NPC's leash. An NPC walks only while out of combat.
	walk_to: (self: Entity, x: number, z: number) -> (),
	-- Moves the entity in a straight line by up to 32 m, as far as a wall. Pushing another entity is an attack.
	push: (self: Entity, dx: number, dz: number) -> (),
	-- NPCs only. Walks through up to 256 points of the NPC's map, however far away. The NPC stops to fight, and
	-- then goes on. [Routes](scripts.md#routes) has the rules.
	follow_route: (self: Entity, points: { Point }) -> (),

	-- Creates an NPC within view, by default at the entity. The NPC does not respawn. It leaves once `seconds` (60)
	-- have passed and it is out of combat.
	spawn: (self: Entity, npc: string, x: number?, z: number?, seconds: number?) -> (),
	-- NPCs only. Removes the NPC without a death. It comes back at its spawn after `respawn_s`.
	despawn: (self: Entity) -> (),

	-- A player's pet.
	pet: Entity?,
	-- A pet's owner.
	owner: Entity?,
	-- Players only. Gives the player an NPC as its pet, in place of any that it has.
	summon: (self: Entity, npc: string) -> (),
	-- Players only. Sends the player's pet away.
	dismiss: (self: Entity) -> (),

	-- Whether it is an object.
	is_object: boolean,
	-- Whether it is an object that blocks the way.
	is_blocking: boolean,
	-- Objects only. Removes the object, with its data and timers. It comes back after its spawn's `respawn_s`. A
	-- placed object does not come back.
	deplete: (self: Entity) -> (),
	-- Objects only. Makes the object block walking, paths and sight, or stop doing so.
	set_blocking: (self: Entity, on: boolean) -> (),
	-- Players only. Creates an object within view, by default at the player. `data` is its first script data. It is
	-- stored until it is depleted.
	place: (self: Entity, object: string, x: number?, z: number?, data: { [string]: any }?) -> (),

	-- Starts a timer. The value is optional, and is passed to `on.timer`.
	after: (self: Entity, seconds: number, timer: string, value: any) -> (),
	-- Tells whether a timer of that name is waiting.
	has_timer: (self: Entity, timer: string) -> boolean,
	-- Cancels every timer of that name.
	cancel: (self: Entity, timer: string) -> (),

	-- Identifies a player's character for good, whatever its name. It is empty for other entities.
	uid: string,

	-- Players only. Puts the player in a channel until it logs out. It can chat there unless `can_chat` is false.
	join: (self: Entity, channel: string, can_chat: boolean?) -> (),
	-- Players only. Takes the player out of a channel.
	leave: (self: Entity, channel: string) -> (),
	-- Players only. Speaks for the player on a joined channel, as if it had typed the line. Mutes, `on.chat` and
	-- ignore lists apply.
	chat: (self: Entity, channel: string, text: string) -> (),

	-- The key of the instance that it is in; nil in the open world.
	instance: string?,
	-- The key of the instances of a player's party: `party:` and a number or, with no party, `player:` and its
	-- `uid`. It is empty for other entities.
	party_key: string,
	-- Players only. Takes the player to the exit of the instanced map that it is on. Anywhere else it does nothing.
	leave_instance: (self: Entity) -> (),
}

export type Table = {
	-- Reads a record; nil if there is none. If it changes before the commit, the hook runs again.
	get: (self: Table, key: string) -> any,
	-- Writes a record. Setting nil removes it.
	set: (self: Table, key: string, value: any) -> (),
	-- Adds to a field without reading it, so that counters never conflict. A missing record or field counts as 0.
	add: (self: Table, key: string, field: string, amount: number) -> (),
	-- Lists a page of rows, by default 50, in the order of an index or else of their keys. The page is a recent
	-- view, so `get` a row before you change it.
	query: (self: Table, query: Query?) -> { Row },
	-- Reads a record in any hook. The value may be a second old.
	peek: (self: Table, key: string) -> any,
}

export type Container = {
	-- Returns how many it holds.
	count: (self: Container, item: string) -> number,
	-- Lists its stacks.
	stacks: (self: Container) -> { Stack },
	-- Returns how many more fit, if they have that data.
	room_for: (self: Container, item: string, data: any) -> number,
	-- Creates items in it, by default one.
	give: (self: Container, item: string, count: number?, data: any) -> (),
	-- Destroys items: by default one of an item, or all of a stack.
	take: (self: Container, item: string | Stack, count: number?) -> (),
	-- Moves items to the hook's own player or to another container. They are chosen as in `take`.
	move: (self: Container, item: string | Stack, to: Entity | Container, count: number?) -> (),
	-- Replaces the data of a whole stack. Nil removes it.
	set_stack_data: (self: Container, stack: Stack, data: any) -> (),
}

export type Instance = {
	-- Whether the instance is open. If that changes before the commit, the hook runs again.
	is_open: (self: Instance) -> boolean,
	-- Opens the instance if it is not open, as a teleport into it does. It fails at a limit.
	open: (self: Instance) -> (),
	-- Closes the instance if it is open. Its players go to the exit, and its data, objects and piles are deleted.
	close: (self: Instance) -> (),
	-- Reads a value of the instance's data; nil if there is none, or if the instance is not open.
	get: (self: Instance, key: string) -> any,
	-- Writes a value of an open instance's data. Setting nil removes it.
	set: (self: Instance, key: string, value: any) -> (),
	-- Turns a spawn group on or off in this open instance. A group that `world.set_spawn_group` has turned on is on
	-- everywhere.
	set_spawn_group: (self: Instance, group: string, on: boolean) -> (),
	-- Lists the players that are in the instance. The list is a recent view, and is not checked.
	players: (self: Instance) -> { Character },
}

-- The value of `require("@marchland/world")`.
export type World = {
	-- Describes an item of the world; nil if there is none with that id.
	item: (id: string) -> Item?,
	-- Called as a file loads, stops the world from loading unless it has this item.
	check_item: (id: string) -> (),
	-- Lists the ids of up to 100 items whose name or id contains the text, whatever its case.
	find_items: (text: string) -> { string },

	-- Called as a file loads, stops the world from loading unless it has this effect.
	check_effect: (id: string) -> (),

	-- Called as a file loads, stops the world from loading unless it has this faction, and that can fight the
	-- faction `hostile_to`.
	check_faction: (id: string, hostile_to: string?) -> (),

	-- Describes a kind of NPC; nil if there is none with that id.
	npc: (id: string) -> Npc?,
	-- Called as a file loads, stops the world from loading unless it has this kind of NPC.
	check_npc: (id: string) -> (),

	-- Returns a table of `world.toml`. With a definition, a file declares the table itself as it loads.
	table: (id: string, definition: TableDefinition?) -> Table,

	-- Returns the container with this key.
	container: (key: string) -> Container,

	-- Returns the uid of the character with this name, online or not. The hook commits only if the character still
	-- exists.
	find_character: (name: string) -> string?,
	-- Describes up to 100 characters, by uid. Those that have been deleted are left out, and the hook commits only
	-- if the others still exist.
	characters: (uids: { string }) -> { [string]: Character },
	-- Queues a value for a character's `on.delivery`. It is dropped if the character is deleted.
	deliver: (uid: string, name: string, value: any) -> (),

	-- Schedules `on.job` for a time on the clock of `os.time()`. It replaces any job of that name and key.
	schedule: (name: string, key: string, at_s: number, value: any) -> (),
	-- Removes a job, if there is one.
	cancel: (name: string, key: string) -> (),
	-- Sends a value as JSON, at least once, to the URL that the operator has set for the webhook.
	post: (webhook: string, value: any) -> (),
	-- Fills or empties the spawns that have this `group`. A group is off until it is first set.
	set_spawn_group: (group: string, on: boolean) -> (),

	-- Sends `custom` to the client of every player in the channel.
	publish: (channel: string, name: string, value: any) -> (),
	-- Shows text on the screen of everyone online, or of everyone in the channel.
	announce: (text: Text, channel: string?) -> (),

	-- Returns the instance of a map that has this key, whether or not it is open.
	instance: (map: string, key: string) -> Instance,
	-- Called as a file loads, stops the world from loading unless it has this map, and the map is `instanced` and
	-- not `persistent`.
	check_instanced_map: (id: string) -> (),
}

-- In place of an NPC's id, "*" is every NPC.
export type Hooks = {
	-- Runs when the player enters the world. Resuming a dropped connection does not count.
	login: ((player: Entity) -> ()) -> (),
	-- Runs as the player leaves the world, once any fight is over. It does not run after a crash.
	logout: ((player: Entity) -> ()) -> (),

	-- Runs once for each character that was created before the hook was added, ahead of its other transaction
	-- hooks.
	migrate: (version: number, (player: Entity) -> ()) -> (),

	-- Runs when the player uses the item. The item is not used up unless the hook takes it.
	use: (item: string, (player: Entity, stack: Stack) -> ()) -> (),
	-- Runs before the player puts the item on, and can [refuse](scripts.md#refusing).
	equip: (item: string, (player: Entity, item: string, stack: Stack) -> ...any) -> (),
	-- Runs before the player takes the item off, replaces it, or drops or destroys it while it is worn. It can
	-- refuse.
	unequip: (item: string, (player: Entity, item: string, stack: Stack) -> ...any) -> (),
	-- Runs before the player picks a pile up, and can refuse.
	pick_up: (item: string, (player: Entity, item: string, count: number, stack: Stack) -> ...any) -> (),
	-- Runs before the player accepts the other side's offer, and can refuse. It runs for each side.
	trade: ((player: Entity, partner: Entity?, given: { Stack }, received: { Stack }) -> ...any) -> (),

	-- Runs once for each level that the player has gained, in order, even across a crash or logout. When the hook
	-- is first added, it also runs for the levels that characters have already.
	level: ((player: Entity, level: number) -> ()) -> (),

	-- Runs when the player talks to the NPC, within `trade_m`. `choice` is nil at first, then the id of a choice
	-- that `ask` offered.
	talk: (npc: string, (player: Entity, npc: Entity, choice: string?) -> ()) -> (),
	-- Runs when the player says `/name text`, dead or alive. Case matters, and a line that names no command is
	-- ordinary chat.
	command: (name: string, (player: Entity, text: string) -> ()) -> (),
	-- Runs when the client sends `custom`. Validate the value, which can be any JSON.
	message: (name: string, (player: Entity, value: any) -> ()) -> (),
	-- Runs before a line of chat on any channel is sent, and before a new account or character gets its name.
	-- Return a string to send that in its place, or [refuse](scripts.md#refusing). For a name, `player` is nil. A
	-- name cannot be rewritten, so any other string refuses it.
	chat: ((player: Entity?, channel: Channel, text: string) -> ...any) -> (),

	-- Runs when the player presses an enabled button of the open window. `values` has what the player has typed, by
	-- the ids of the window's inputs. `source` is the NPC or the object that opened the window, if one did.
	window: (name: string, (player: Entity, action: string, values: { [string]: string }, source: Entity?) -> ()) -> (),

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
	-- Runs before a dead player comes back at the start. It can [refuse](scripts.md#refusing), or `teleport` the
	-- player to somewhere else.
	respawn: ((player: Entity) -> ...any) -> (),

	-- Runs when the ability lands, with those that it reached, the nearest to `point` first. `point` is the middle
	-- of its circle, or else where its target or its caster stands. An NPC's hook is not a transaction.
	ability: (ability: string, (caster: Entity, targets: { Entity }, point: Point) -> ()) -> (),

	-- Runs every `tick_s` while the effect is on the entity. `source` is whoever applied it last, and is nil if
	-- that is out of sight.
	effect_tick: (effect: string, (entity: Entity, source: Entity?, stacks: number) -> ()) -> (),

	-- Decides whether an ability that deals damage hits or misses.
	hit_formula: ((target: Entity, attacker: Entity?, attack: Attack, hits: boolean) -> ...boolean) -> (),
	-- Gives the damage of an ability that has hit. A block, and then the target's damage hook, apply to the result.
	damage_formula: ((target: Entity, attacker: Entity?, attack: Attack, amount: number) -> ...number) -> (),
	-- Gives the experience that one player earns by the NPC's death. `player` is nil if it is out of sight.
	experience_formula: (npc: string, (npc: Entity, player: Entity?, amount: number) -> ...number) -> (),
	-- Gives the piles that the NPC leaves, up to 32. It runs only if a player or a pet has wounded the NPC.
	loot_formula: (npc: string, (npc: Entity, killer: Entity?, drops: { Drop }) -> ...{ Drop }) -> (),

	-- Runs when the player enters the area, however briefly.
	enter: (area: string, (player: Entity) -> ()) -> (),
	-- Runs when the player leaves the area, however briefly.
	leave: (area: string, (player: Entity) -> ()) -> (),
	-- Runs when the NPC has come to the end of its route. `has_arrived` is false if it has found no way to a point
	-- for 30 seconds, and has given up.
	arrive: (npc: string, (npc: Entity, has_arrived: boolean) -> ()) -> (),

	-- Runs when the NPC appears, or gets home after giving up a fight.
	spawn: (npc: string, (npc: Entity) -> ()) -> (),
	-- Runs every second, while a player is near.
	think: (npc: string, (npc: Entity) -> ()) -> (),

	-- Runs when the player uses the object, within `reach_m` and in sight. If someone else changes the object
	-- first, the hook runs again. `choice` is as in `on.talk`.
	interact: (object: string, (player: Entity, object: Entity, choice: string?) -> ()) -> (),
	-- Runs once when the object first appears, and again each time that it comes back after being depleted.
	object_spawn: (object: string, (object: Entity) -> ()) -> (),

	-- Runs when a timer is due. NPCs and objects can have timers too, and their hooks are not transactions.
	timer: (name: string, (entity: Entity, value: any) -> ()) -> (),

	-- Runs once for each `world.deliver`, in order, now or at the player's next login.
	delivery: (name: string, (player: Entity, value: any) -> ()) -> (),
	-- Runs once, as a job, after a character has been deleted.
	character_deleted: ((uid: string) -> ()) -> (),

	-- Runs once when a job is due. A job that fails five times is set aside for an operator.
	job: (name: string, (value: any, key: string) -> ()) -> (),
	-- Runs at each time that the expression names, such as `"0 4 * * *"`, in UTC unless it ends in a time zone.
	-- Times that pass while the server is down make one run.
	cron: (expression: string, () -> ()) -> (),
	-- Runs once for each `Idempotency-Key` of `POST /api/calls/NAME`, and returns the answer. Validate the value,
	-- which can be any JSON.
	call: (name: string, (value: any) -> ...any) -> (),

	-- Runs once, as a job, when an instance has opened. Its NPCs and objects appear afterwards.
	instance_open: (map: string, (key: string) -> ()) -> (),
	-- Runs once, as a job, after an instance has closed for any reason. `data` is its last data.
	instance_close: (map: string, (key: string, data: { [string]: any }) -> ()) -> (),
}

return (nil :: any) :: Hooks
