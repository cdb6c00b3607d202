--!strict
local test = require("./marchland")

test.case("the horn calls the rats once a day, and killing eight wins the reward", function(world: test.World)
	local ada = world:join("Ada", "warden")
	ada:talk("horn")
	ada:teleport("vale", 137, 109)
	for _ = 1, 8 do
		world:wait_until(function()
			return #ada:sees("rat") > 0
		end)
		ada:kill("rat")
	end
	world:wait(10)
	test.equal({ ada:count("coin"), #ada:sees("rat") }, { 25, 0 })

	ada:talk("horn")
	test.equal(ada.shown[#ada.shown], "You have blown the horn once today already.")
end)
