--!strict
local friends = require("@marchland/friends")
local on = require("@marchland")

friends.setup({ max_friends = 40, max_requests = 2 })

on.call("friends", function(pair: { string })
	return { count = #friends.list(pair[1]), are_friends = friends.are_friends(pair[1], pair[2]) }
end)
