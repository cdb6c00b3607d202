--!strict
local dungeons = require("@marchland/dungeons")
local on = require("@marchland")
local support = require("./support")

local function coins(count: number): { dungeons.Item }
	return { { item = "coin", count = count } }
end

local CRYPT: dungeons.Dungeon = {
	id = "crypt",
	name = "The Crypt",
	map = "crypt",
	at = { 8, 8 },
	boss = "lich",
	npcs = { "keeper" },
	objects = { "gate" },
	difficulties = {
		{ id = "normal", rewards = coins(10) },
		{ id = "heroic", min_level = 2, spawn_group = "heroic", effect = "empowered", rewards = coins(100) },
	},
}

local function crypt_with(changes: any): any
	return { dungeons = { support.changed(CRYPT, changes) } }
end

support.report_errors("dungeons_wrong_options", dungeons.setup, {
	crypt_with({ lockout = "monthly" }),
	crypt_with({ at = { 8 } }),
	crypt_with({ difficulties = {} }),
	crypt_with({ difficulties = { { id = "normal", rewards = coins(0.5) } } }),
})

dungeons.setup({
	dungeons = {
		CRYPT,
		{
			id = "tower",
			map = "tower",
			at = { 8, 8 },
			boss = "wizard",
			lockout = "weekly",
			difficulties = { { id = "normal", rewards = coins(10) } },
		},
		{
			id = "sewer",
			map = "sewer",
			at = { 8, 8 },
			boss = "rat_king",
			lockout = "none",
			difficulties = { { id = "normal", rewards = coins(10) } },
		},
	},
})

on.command("enter", function(player: on.Entity, id: string)
	dungeons.enter(player, id)
end)
