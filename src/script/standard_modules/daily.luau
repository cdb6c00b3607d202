--!strict
-- Claims and counters that reset each day or other period, and a login reward. See docs/modules/daily.md.
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Item = checks.Item
export type Options = {
	reset: string?,
	periods: { [string]: string }?,
	login_rewards: { { Item } }?,
	open_at_login: boolean?,
	command: string?,
	npcs: { string }?,
}

local WINDOW = "daily"
local DAY = "day"
local STREAK_KEY = "daily_streak"
-- A period's and a counter's name share a key of script data, which has 64 bytes.
local MAX_PERIOD_BYTES = 16
local MAX_NAME_BYTES = 40
local MAX_REWARD_DAYS = 31
local MAX_REWARD_ITEMS = checks.MAX_REWARD_ITEMS

local daily = {}
local config: any
local periods: on.Table

-- A reset only raises this number. A count from an earlier number reads as 0, so no player's data has to be cleared.
local function period_number(period: string): number
	return periods:get(period) or 1
end

local function checked_period(period: string?): string
	if period ~= nil and period ~= DAY and not config.periods[period] then
		error(`there is no period {period}`, 3)
	end
	return period or DAY
end

local function counter_key(name: string, period: string): string
	if #name == 0 or #name > MAX_NAME_BYTES then
		error(`the name of a claim or a counter has 1 to {MAX_NAME_BYTES} bytes`, 3)
	end
	return `daily/{period}/{name}`
end

local function read_counter(player: on.Entity, key: string, period: string): number
	local counter = player:get(key)
	return if counter and counter.period == period_number(period) then counter.count else 0
end

local function write_counter(player: on.Entity, key: string, period: string, count: number)
	player:set(key, { period = period_number(period), count = count })
end

-- Returns how many days in a row the player has claimed, and whether today is one of them.
local function streak_of(player: on.Entity): (number, boolean)
	local streak = player:get(STREAK_KEY)
	local today = period_number(DAY)
	if not streak or streak.day < today - 1 then
		return 0, false
	end
	return streak.length, streak.day >= today
end

-- Which of the rewards belongs to a day of a streak. After the last they start again.
local function reward_index(streak_day: number): number
	return (streak_day - 1) % #config.login_rewards + 1
end

local function reward_row(index: number, is_today: boolean): any
	local label = if is_today
		then ui.text("daily-today", `Day {index} (today)`, { day = index })
		else ui.text("daily-day", `Day {index}`, { day = index })
	local widgets = { ui.label(label) }
	ui.add_items(widgets, config.login_rewards[index])
	return ui.row(widgets)
end

local function claim_login_reward(player: on.Entity): on.Text
	local length, has_claimed = streak_of(player)
	if has_claimed then
		return ui.text("daily-already-claimed", "You have claimed today's reward already.")
	end
	length += 1
	player:set(STREAK_KEY, { day = period_number(DAY), length = length })
	-- If these do not all fit, the server refuses the whole hook, and the reward can be claimed later.
	checks.give_all(player, config.login_rewards[reward_index(length)])
	return ui.text("daily-claimed", `You have claimed the reward for day {length}.`, { day = length })
end

-- Opens the window of login rewards.
function daily.open(player: on.Entity)
	if #config.login_rewards == 0 then
		error("daily has no window without login_rewards", 2)
	end
	local length, has_claimed = streak_of(player)
	local today = reward_index(if has_claimed then length else length + 1)
	local widgets = { ui.label(ui.text("daily-streak", `Days in a row: {length}`, { days = length })) }
	for index in config.login_rewards do
		table.insert(widgets, reward_row(index, index == today))
	end
	table.insert(widgets, ui.button(ui.text("daily-claim", "Claim"), "claim", not has_claimed))
	player:open(WINDOW, { title = ui.text("daily-title", "Daily reward"), widgets = widgets })
end

-- The number of the present period, which starts at 1 and rises by one at each reset.
function daily.period(period: string?): number
	return period_number(checked_period(period))
end

-- Returns true the first time that it is called with this name in a period, and false after that.
function daily.claim(player: on.Entity, name: string, period_name: string?): boolean
	local period = checked_period(period_name)
	local key = counter_key(name, period)
	if read_counter(player, key, period) > 0 then
		return false
	end
	write_counter(player, key, period, 1)
	return true
end

function daily.count(player: on.Entity, name: string, period_name: string?): number
	local period = checked_period(period_name)
	return read_counter(player, counter_key(name, period), period)
end

-- Adds to one of the player's counters, and returns its count in this period.
function daily.add(player: on.Entity, name: string, amount: number, period_name: string?): number
	if not checks.is_amount(amount, 0) then
		error(`the amount must be a whole number from 0 to {checks.MAX_AMOUNT}, and not {amount}`, 2)
	end
	local period = checked_period(period_name)
	local key = counter_key(name, period)
	local count = read_counter(player, key, period) + amount
	write_counter(player, key, period, count)
	return count
end

-- How many days in a row the player has claimed the login reward, up to today or yesterday.
function daily.streak(player: on.Entity): number
	return (streak_of(player))
end

local function register_reset(period: string, expression: string)
	on.cron(expression, function()
		periods:set(period, period_number(period) + 1)
	end)
end

local function register_login_reward()
	ui.open_from(config.npcs, config.command, daily.open)
	on.window(WINDOW, function(player: on.Entity)
		player:tell(claim_login_reward(player))
		daily.open(player)
	end)
	if config.open_at_login then
		on.login(function(player: on.Entity)
			local _, has_claimed = streak_of(player)
			if not has_claimed then
				daily.open(player)
			end
		end)
	end
end

function daily.setup(options: Options?)
	checks.option(config == nil, "daily is set up already")
	local merged = checks.with_defaults(options, {
		reset = "0 0 * * *",
		periods = {},
		login_rewards = {},
		open_at_login = true,
		command = "daily",
		npcs = {},
	})
	checks.option(#merged.login_rewards <= MAX_REWARD_DAYS, `login_rewards has at most {MAX_REWARD_DAYS} days`)
	for _, items in merged.login_rewards do
		local rule = `a login reward has 1 to {MAX_REWARD_ITEMS} items, each with an item's id and a whole count`
		checks.option(checks.are_items(items, 1), `{rule} of at least 1`)
		checks.check_items(items)
	end
	config = merged
	periods = world.table("daily_periods", { replicated = false })

	register_reset(DAY, config.reset)
	for period, expression in config.periods do
		local is_plain = checks.is_word(period, MAX_PERIOD_BYTES)
		checks.option(is_plain, `a period's name has 1 to {MAX_PERIOD_BYTES} letters, digits or underscores`)
		checks.option(period ~= DAY, `the option reset sets the period {DAY}`)
		checks.option(type(expression) == "string", `the period {period} needs a cron expression`)
		register_reset(period, expression)
	end
	if #config.login_rewards > 0 then
		register_login_reward()
	end
end

return daily
