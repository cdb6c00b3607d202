--!strict
-- Gear that is dropped, forged or earned can have affixes. Each death wears gear down, and the tinker repairs it.
local affixes = require("@marchland/affixes")

affixes.setup({
	npcs = { "tinker" },
	chance_percent = 60,
	wear_per_kill = 0,
	wear_per_death = 5,
	prefixes = {
		{ name = "Keen", stats = { attack = { 1, 3 } }, slots = { "right_hand" } },
		{ name = "Runed", stats = { magic_attack = { 1, 3 } }, slots = { "right_hand" } },
		{ name = "Sturdy", stats = { defence = { 2, 6 } }, slots = { "left_hand", "chest", "legs" } },
	},
	suffixes = {
		{ name = "of the Boar", stats = { hp = { 5, 20 } }, weight = 3 },
		{ name = "of the Hare", stats = { evasion = { 2, 5 } }, weight = 3 },
		{ name = "of the Troll", stats = { attack = { 3, 5 }, hp = { 20, 40 } } },
	},
})
