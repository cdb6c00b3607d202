--!strict
-- What the tests of the standard modules share.
local test = require("./marchland")

local windows = {}

-- Presses the first enabled button whose action starts with `prefix`. The rest is a price, a checksum or an id.
function windows.press(player: test.Player, window: string, prefix: string, values: { [string]: string }?)
	for _, action in assert(player:window(window), `{window} is open`).actions do
		if string.sub(action, 1, #prefix) == prefix then
			player:press(window, action, values)
			return
		end
	end
	error(`{window} has no action that starts with {prefix}`, 2)
end

return windows
