--!strict
-- These three can work for hours inside one step, where no budget can stop them.
local move, find, split = table.move, string.find, string.split
local tables: any, strings: any = table, string

local function guard(work: number, most: number, name: string)
	if work > most then
		error(`{name} was given too much to do`, 3)
	end
end

function tables.move(from: { any }, first: number, last: number, at: number, to: { any }?): { any }
	guard(last - first, 2 ^ 20, "table.move")
	return move(from, first, last, at, to)
end

function strings.find(text: string, sought: string, start: number?, is_plain: boolean?)
	guard(string.len(text) * string.len(sought), 2 ^ 30, "string.find")
	return find(text, sought, start, is_plain)
end

function strings.split(text: string, separator: string?): { string }
	guard(string.len(text) * string.len(separator or ","), 2 ^ 30, "string.split")
	return split(text, separator)
end
