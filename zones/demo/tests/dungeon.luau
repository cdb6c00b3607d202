--!strict
local test = require("./marchland")

local DAY_S = 24 * 60 * 60

local function window(player: test.Player): test.Window
	return player:window("dungeons") or error("the window is not open", 2)
end

local function enter(world: test.World, player: test.Player, difficulty: string)
	player:talk("sexton")
	player:press("dungeons", `enter:crypt/{difficulty}`)
	world:wait_until(function()
		return #player:sees("bone_king") > 0
	end)
end

test.case("a party clears the crypt, and is locked out until the next day", function(world: test.World)
	local ada = world:join("Ada", "warden")
	local uwe = world:join("Uwe", "ranger", "de")
	ada:invite("Uwe")
	uwe:join_party("Ada")
	enter(world, ada, "normal")
	enter(world, uwe, "normal")
	ada:kill("bone_king")
	world:wait(1)
	test.equal({ ada:count("coin"), uwe:count("coin") }, { 20, 20 })
	test.equal(uwe.shown[#uwe.shown], "Abgeschlossen: Die alte Gruft.")

	ada:walk_to(15, 27)
	test.equal(ada.map, "vale")
	world:close_instance("crypt", uwe.instance :: string)
	ada:say("/dungeon")
	test.equal(window(ada).texts, { "You are locked out until the daily reset." })
	world:skip(DAY_S)
	ada:say("/dungeon")
	test.equal(window(ada).actions, { "enter:crypt/normal" })
end)

test.case("the heroic crypt has skeletons, a stronger king and a better reward", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:give_experience(1000)
	enter(world, ada, "heroic")
	world:wait(1)
	test.equal({ #ada:sees("skeleton"), ada:sees("bone_king")[1].health }, { 2, 130 })
	ada:kill("bone_king")
	world:wait(1)
	test.equal({ ada:count("coin"), ada:count("tonic") }, { 60, 1 })
end)
