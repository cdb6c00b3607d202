--!strict
-- /friends opens the list, and /friends NAME sends a request.
local friends = require("@marchland/friends")

friends.setup()
