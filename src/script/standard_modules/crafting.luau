--!strict
-- Recipes that turn ingredients into items, at NPCs, at objects or by a command.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type RecipeOptions = {
	item: string,
	ingredients: { [string]: number },
	id: string?,
	count: number?,
	fee: number?,
	level: number?,
	chance_percent: number?,
	data: ((item: string, player: on.Entity) -> any)?,
}

export type Options = {
	recipes: { RecipeOptions },
	id: string?,
	title: string?,
	npcs: { string }?,
	objects: { string }?,
	command: string?,
	currency: string?,
}

type Recipe = {
	item: string,
	ingredients: { [string]: number },
	id: string,
	count: number,
	fee: number,
	level: number,
	chance_percent: number,
	data: ((item: string, player: on.Entity) -> any)?,
}

type Station = { window: string, title: on.Text, currency: string, recipes: { Recipe } }

local PAGE_SIZE = 6
local MAX_RECIPES = 500
local MAX_INGREDIENTS = 8
local MAX_ATTEMPTS = 100
-- A recipe's `data` runs for each attempt, within one hook's steps.
local MAX_ATTEMPTS_WITH_DATA = 20
-- An id has to fit in a window's name, or in an action beside a checksum.
local MAX_ID_BYTES = 46

local crafting = {}

local stations: { [string]: Station } = {}

local function window_name(id: string?): string
	return if id then `crafting_{id}` else "crafting"
end

local function checksum(station: Station, recipe: Recipe): number
	local terms = `{recipe.count} {recipe.item} {recipe.chance_percent} {recipe.fee} {station.currency}`
	for _, item in checks.sorted_keys(recipe.ingredients) do
		terms ..= ` {recipe.ingredients[item]} {item}`
	end
	return checks.checksum(terms)
end

local function needs_level(recipe: Recipe): on.Text
	return ui.text("crafting-needs-level", `Needs level {recipe.level}.`, { level = recipe.level })
end

local function result_row(player: on.Entity, station: Station, recipe: Recipe): any
	local widgets = { ui.item(recipe.item, recipe.count) }
	local percent = recipe.chance_percent
	if percent < 100 then
		table.insert(widgets, ui.label(ui.text("crafting-chance", `{percent}% chance`, { percent = percent })))
	end
	local has_level = player.level >= recipe.level
	if not has_level then
		table.insert(widgets, ui.label(needs_level(recipe)))
	end
	local action = ui.action("craft", `{checksum(station, recipe)}:{recipe.id}`)
	table.insert(widgets, ui.button(ui.text("crafting-craft", "Craft"), action, has_level))
	return ui.row(widgets)
end

local function cost_row(station: Station, recipe: Recipe): any
	local widgets = { ui.label(ui.text("crafting-from", "From")) }
	for _, item in checks.sorted_keys(recipe.ingredients) do
		table.insert(widgets, ui.item(item, recipe.ingredients[item]))
	end
	if recipe.fee > 0 then
		table.insert(widgets, ui.label(ui.items_text("crafting-fee", "Fee: $items", station.currency, recipe.fee)))
	end
	return ui.row(widgets)
end

local function show(player: on.Entity, station: Station, wanted_page: number)
	local recipes, page = ui.page(station.recipes, wanted_page, PAGE_SIZE)
	local widgets = { ui.input("count", ui.text("crafting-count", "How many times"), "1") }
	for _, recipe in recipes do
		table.insert(widgets, result_row(player, station, recipe))
		table.insert(widgets, cost_row(station, recipe))
	end
	ui.add_pager(widgets, "page", page, #station.recipes, PAGE_SIZE)
	player:open(station.window, { title = station.title, widgets = widgets })
end

local function can_pay(player: on.Entity, item: string, each: number, attempts: number): boolean
	local total = checks.total(each, attempts)
	return total ~= nil and total <= player:count(item)
end

-- How many of the attempts would use a bound ingredient or a bound coin.
local function count_bound_attempts(player: on.Entity, station: Station, recipe: Recipe, attempts: number): number
	local bound = checks.count_bound_purchases(player, station.currency, recipe.fee, attempts)
	for item, count in recipe.ingredients do
		bound = math.max(bound, checks.count_bound_purchases(player, item, count, attempts))
	end
	return bound
end

-- Whether the results fit however the dice fall. If the server refused only some outcomes, a player with a full bag
-- would pay for failures and never get a success, or could try for free until the data equalled that of a stack.
local function has_room_for_any_outcome(player: on.Entity, station: Station, recipe: Recipe, attempts: number): boolean
	local free_places = checks.free_places(player, recipe.item)
	if recipe.data then
		return free_places >= attempts * checks.places_for(recipe.item, recipe.count)
	elseif recipe.chance_percent == 100 then
		return true
	end
	local bound = count_bound_attempts(player, station, recipe, attempts)
	if bound == 0 then
		return player:room_for(recipe.item) >= recipe.count * attempts
	end
	local bound_places = checks.places_for(recipe.item, recipe.count * bound)
	return free_places >= bound_places + checks.places_for(recipe.item, recipe.count * (attempts - bound))
end

local function find_refusal(player: on.Entity, station: Station, recipe: Recipe, attempts: number): on.Text?
	if player.is_dead then
		return ui.text("crafting-dead", "You cannot craft while you are dead.")
	elseif player.level < recipe.level then
		return needs_level(recipe)
	end
	for item, count in recipe.ingredients do
		if not can_pay(player, item, count, attempts) then
			return ui.text("crafting-lacks-ingredients", "You lack the ingredients.")
		end
	end
	if recipe.fee > 0 and not can_pay(player, station.currency, recipe.fee, attempts) then
		return ui.text("crafting-cannot-afford", "You cannot afford the fee.")
	elseif not has_room_for_any_outcome(player, station, recipe, attempts) then
		return ui.text("crafting-no-room", "Make room in your bag first.")
	end
	return nil
end

-- What is made of bound items is bound too, or a recipe would turn them into items that can be traded.
local function result_data(player: on.Entity, recipe: Recipe, is_bound: boolean): any
	local data = if recipe.data then recipe.data(recipe.item, player) else nil
	if is_bound then
		data = table.clone(data or {})
		data.bound = true
	end
	return data
end

-- Returns how many attempts succeeded. The server refuses the whole hook if the results do not fit in the bag.
local function craft(player: on.Entity, station: Station, recipe: Recipe, attempts: number): number
	local bound = count_bound_attempts(player, station, recipe, attempts)
	for item, count in recipe.ingredients do
		player:take(item, count * attempts)
	end
	if recipe.fee > 0 then
		player:take(station.currency, recipe.fee * attempts)
	end
	local successes = 0
	for attempt = 1, attempts do
		if math.random() * 100 < recipe.chance_percent then
			player:give(recipe.item, recipe.count, result_data(player, recipe, attempt <= bound))
			successes += 1
		end
	end
	return successes
end

-- Crafts if the player can, and returns what to tell the player either way.
local function try_to_craft(player: on.Entity, station: Station, recipe: Recipe, typed_count: string?): on.Text
	local attempts = checks.parse_amount(typed_count, 1)
	local most = if recipe.data then MAX_ATTEMPTS_WITH_DATA else MAX_ATTEMPTS
	if not attempts or attempts > most then
		return ui.text("crafting-wrong-count", `Type a whole number from 1 to {most}.`, { most = most })
	end
	local refusal = find_refusal(player, station, recipe, attempts)
	if refusal then
		return refusal
	end
	local made = craft(player, station, recipe, attempts)
	local failed = attempts - made
	if failed > 0 then
		return ui.text("crafting-some-failed", `Crafted: {made}. Failed: {failed}.`, { made = made, failed = failed })
	end
	return ui.text("crafting-done", `Crafted: {made}.`, { made = made })
end

-- Crafts the recipe that a button names, if it still has the button's terms. Returns the page to show.
local function press_craft(player: on.Entity, station: Station, argument: string, typed_count: string?): number
	local shown_checksum, id = ui.parse_action(argument)
	for index, recipe in station.recipes do
		if recipe.id == id and checksum(station, recipe) == tonumber(shown_checksum) then
			player:tell(try_to_craft(player, station, recipe, typed_count))
			return math.ceil(index / PAGE_SIZE)
		end
	end
	player:tell(ui.text("crafting-recipe-changed", "That recipe has changed."))
	return 1
end

-- Opens the window of the station with this `id`, or of the one that has none. The player need not be near it.
function crafting.open(player: on.Entity, id: string?)
	local station = stations[window_name(id)]
	assert(station, `crafting.setup has made no station with the id {id}`)
	show(player, station, 1)
end

local function check_item_ids(station: Station)
	local has_fee = false
	for _, recipe in station.recipes do
		has_fee = has_fee or recipe.fee > 0
		world.check_item(recipe.item)
		for item in recipe.ingredients do
			world.check_item(item)
		end
	end
	checks.check_currency(station.currency, has_fee)
end

local function register_hooks(station: Station, options: Options)
	local function open(player: on.Entity)
		show(player, station, 1)
	end

	ui.open_from(options.npcs or {}, options.command, open)
	for _, object in options.objects or {} :: { string } do
		on.interact(object, open)
	end
	on.window(station.window, function(player: on.Entity, action: string, values: { [string]: string })
		local name, argument = ui.parse_action(action)
		if name == "craft" then
			show(player, station, press_craft(player, station, argument, values.count))
		else
			show(player, station, tonumber(argument) or 1)
		end
	end)
end

local function find_ingredients_problem(ingredients: { [string]: number }, currency: string): string?
	local kinds = 0
	for item, count in ingredients do
		if type(item) ~= "string" or not checks.is_amount(count, 1) then
			return "ingredients needs whole counts by item, like { ore = 2 }"
		elseif item == currency then
			return `{item} is the currency, so ask for it with fee`
		end
		kinds += 1
	end
	return if kinds < 1 or kinds > MAX_INGREDIENTS then `there must be 1 to {MAX_INGREDIENTS} ingredients` else nil
end

local function find_recipe_problem(recipe: Recipe, currency: string): string?
	if recipe.item == "" then
		return "there must be an item"
	elseif not checks.is_string(recipe.id, MAX_ID_BYTES) then
		return `the id must have 1 to {MAX_ID_BYTES} bytes`
	elseif not checks.is_amount(recipe.count, 1) then
		return `the count must be a whole number from 1 to {checks.MAX_AMOUNT}`
	elseif not checks.is_amount(recipe.fee, 0) then
		return `the fee must be a whole number from 0 to {checks.MAX_AMOUNT}`
	elseif not checks.is_amount(recipe.level, 1) then
		return "the level must be a whole number of at least 1"
	elseif not (recipe.chance_percent > 0 and recipe.chance_percent <= 100) then
		return "chance_percent must be above 0, and at most 100"
	elseif recipe.data ~= nil and type(recipe.data) ~= "function" then
		return "data must be a function"
	end
	return find_ingredients_problem(recipe.ingredients, currency)
end

-- Makes one station. A world calls it again, with another `id`, for each further station.
function crafting.setup(options: Options)
	local defaults = { recipes = {}, title = "Crafting", npcs = {}, objects = {}, currency = "coin" }
	local merged = checks.with_defaults(options, defaults, { "id", "command" })
	local has_valid_id = merged.id == nil or checks.is_string(merged.id, MAX_ID_BYTES)
	checks.option(has_valid_id, `the option id must have 1 to {MAX_ID_BYTES} bytes`)
	checks.option(merged.command == nil or type(merged.command) == "string", "the option command must be a string")
	checks.option(#merged.recipes >= 1 and #merged.recipes <= MAX_RECIPES, `there must be 1 to {MAX_RECIPES} recipes`)

	local recipes: { Recipe } = {}
	local has_id = {}
	local recipe_defaults = { item = "", ingredients = {}, count = 1, fee = 0, level = 1, chance_percent = 100 }
	for index, entry in merged.recipes do
		checks.option(type(entry) == "table", `recipe {index} must be a table`)
		local recipe = checks.with_defaults(entry, recipe_defaults, { "id", "data" })
		recipe.id = recipe.id or recipe.item
		local problem = find_recipe_problem(recipe, merged.currency)
		checks.option(not problem, `recipe {index}: {problem}`)
		checks.option(not has_id[recipe.id], `recipe {index} needs an id of its own, because {recipe.id} is taken`)
		has_id[recipe.id] = true
		table.insert(recipes, recipe)
	end

	local window = window_name(merged.id)
	checks.option(stations[window] == nil, "each call of crafting.setup needs an id of its own")
	local title = ui.text(if merged.id then `crafting-title-{merged.id}` else "crafting-title", merged.title)
	stations[window] = { window = window, title = title, currency = merged.currency, recipes = recipes }
	check_item_ids(stations[window])
	register_hooks(stations[window], merged)
end

return crafting
