--!strict
local test = require("./marchland")

test.case("a guild costs ten coins, and has a bank", function(world: test.World)
	local ada = world:join("Ada")
	ada:give("coin", 30)
	ada:say("/guild")
	ada:press("guilds", "create:10", { name = "Otters" })
	ada:press("guilds", "bank")
	ada:press("guilds_bank", "deposit", { amount = "5" })
	test.equal({ ada:count("coin"), world:container("guilds/otters")[1].count }, { 15, 5 })
end)
