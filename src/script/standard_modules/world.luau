--!strict
-- The type of `require("@marchland/world")`, for editors and type checkers. The server has its own of this module.
local api = require("@marchland")

return (nil :: any) :: api.World
