--!strict
-- Friend lists, with requests, presence and notices of logins. See docs/modules/friends.md.
local checks = require("@marchland/checks")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Options = {
	command: string?,
	npcs: { string }?,
	max_friends: number?,
	max_requests: number?,
	notices: boolean?,
}

-- How a character stands to others, by their uids: "friend", "sent" or "received". Both sides store each link.
type Links = { [string]: string }
type Entry = { character: on.Character, link: string, order: number }

local WINDOW = "friends"
local PAGE_SIZE = 10
-- The most uids that `world.characters` takes.
local MAX_LIST = 100
-- The most announcements that one hook may make.
local NOTICES_PER_JOB = 32
local LINKS_PER_JOB = 50

local friends = {}
local config: any
local lists: on.Table

local function channel_of(uid: string): string
	return `friends/{uid}`
end

local function links_of(uid: string): Links
	return lists:get(uid) or {}
end

local function uids_with(links: Links, wanted: string): { string }
	local uids = {}
	for uid, link in links do
		if link == wanted then
			table.insert(uids, uid)
		end
	end
	table.sort(uids)
	return uids
end

local function set_link(uid: string, other: string, link: string?)
	local links = links_of(uid)
	links[other] = link :: any
	lists:set(uid, if next(links) then links else nil)
end

local function unlink(uid: string, other: string)
	set_link(uid, other, nil)
	set_link(other, uid, nil)
end

-- A sent request holds a place on the list, so that accepting it never overfills the sender's.
local function is_full(links: Links): boolean
	return #uids_with(links, "friend") + #uids_with(links, "sent") >= config.max_friends
end

local function list_full_text(): on.Text
	return ui.text("friends-list-full", "Your friend list is full.")
end

local function new_friend_text(name: string): on.Text
	return ui.text("friends-added", `{name} is now your friend.`, { name = name })
end

local function accept(player: on.Entity, uid: string): on.Text
	local links = links_of(player.uid)
	local other = if links[uid] == "received" then world.characters({ uid })[uid] else nil
	if not other then
		return ui.text("friends-no-request", "That request has been withdrawn.")
	elseif is_full(links) then
		return list_full_text()
	end
	set_link(player.uid, uid, "friend")
	set_link(uid, player.uid, "friend")
	world.announce(new_friend_text(player.name), channel_of(uid))
	return new_friend_text(other.name)
end

local function request(player: on.Entity, name: string): on.Text
	local uid = world.find_character(checks.trim(name))
	if not uid then
		return ui.text("friends-unknown-name", "Nobody has that name.")
	end
	local links = links_of(player.uid)
	if uid == player.uid then
		return ui.text("friends-self", "You cannot add yourself.")
	elseif links[uid] == "received" then
		return accept(player, uid)
	elseif links[uid] then
		return ui.text("friends-already-listed", "That player is on your list already.")
	elseif player.is_muted then
		return ui.text("friends-muted", "You cannot send requests while you are muted.")
	elseif is_full(links) then
		return list_full_text()
	elseif #uids_with(links_of(uid), "received") >= config.max_requests then
		return ui.text("friends-too-many-requests", "That player has too many requests.")
	end
	set_link(player.uid, uid, "sent")
	set_link(uid, player.uid, "received")
	local notice = ui.text("friends-asked", `{player.name} wants to be your friend.`, { name = player.name })
	world.announce(notice, channel_of(uid))
	return ui.text("friends-request-sent", "Your request has been sent.")
end

-- Ends a link only if it is still what the window showed, so that cancelling a request never ends a friendship.
local function remove(player: on.Entity, uid: string, shown_link: string, outcome: on.Text): on.Text
	if links_of(player.uid)[uid] ~= shown_link then
		return ui.text("friends-list-changed", "Your list has changed. Look again.")
	end
	unlink(player.uid, uid)
	return outcome
end

-- Lists requests to answer, then friends who are online, then the other friends, then sent requests.
local function entries_of(links: Links): { Entry }
	local entries: { Entry } = {}
	for position, link in { "received", "friend", "sent" } do
		for _, character in world.characters(uids_with(links, link)) do
			local order = position * 2 - (if link == "friend" and character.is_online then 1 else 0)
			table.insert(entries, { character = character, link = link, order = order })
		end
	end
	table.sort(entries, function(a: Entry, b: Entry)
		return if a.order ~= b.order then a.order < b.order else a.character.name < b.character.name
	end)
	return entries
end

local function entry_row(entry: Entry): any
	local uid = entry.character.uid
	local name = entry.character.name
	if entry.link == "received" then
		return ui.row({
			ui.label(ui.text("friends-asked", `{name} wants to be your friend.`, { name = name })),
			ui.button(ui.text("friends-accept", "Accept"), ui.action("accept", uid)),
			ui.button(ui.text("friends-decline", "Decline"), ui.action("decline", uid)),
		})
	elseif entry.link == "sent" then
		return ui.row({
			ui.label(ui.text("friends-waiting", `{name} has not answered yet.`, { name = name })),
			ui.button(ui.text("friends-cancel", "Cancel"), ui.action("cancel", uid)),
		})
	end
	local presence = if entry.character.is_online
		then ui.text("friends-online", `{name} (online)`, { name = name })
		else ui.text("friends-offline", `{name} (offline)`, { name = name })
	return ui.row({ ui.label(presence), ui.button(ui.text("friends-remove", "Remove"), ui.action("remove", uid)) })
end

local function show(player: on.Entity, wanted_page: number)
	local entries = entries_of(links_of(player.uid))
	local shown, page = ui.page(entries, wanted_page, PAGE_SIZE)
	local widgets = {
		ui.row({
			ui.input("name", ui.text("friends-name", "Name")),
			ui.button(ui.text("friends-request", "Add friend"), "request"),
		}),
	}
	for _, entry in shown do
		table.insert(widgets, entry_row(entry))
	end
	ui.add_pager(widgets, "page", page, #entries, PAGE_SIZE)
	player:open(WINDOW, { title = ui.text("friends-title", "Friends"), widgets = widgets })
end

local function handle_action(player: on.Entity, action: string, values: { [string]: string })
	local verb, argument = ui.parse_action(action)
	if verb == "request" then
		player:tell(request(player, values.name or ""))
	elseif verb == "accept" then
		player:tell(accept(player, argument))
	elseif verb == "decline" then
		player:tell(remove(player, argument, "received", ui.text("friends-declined", "You have declined the request.")))
	elseif verb == "cancel" then
		player:tell(remove(player, argument, "sent", ui.text("friends-cancelled", "You have cancelled the request.")))
	elseif verb == "remove" then
		player:tell(remove(player, argument, "friend", ui.text("friends-removed", "You are no longer friends.")))
	end
	show(player, if verb == "page" then tonumber(argument) or 1 else 1)
end

local function handle_command(player: on.Entity, name: string)
	if name == "" then
		show(player, 1)
	else
		player:tell(request(player, name))
	end
end

-- A job sends the notices, because every script's `on.login` shares one hook's limit on announcements.
local function schedule_notices(player: on.Entity, is_online: boolean)
	if config.notices and #uids_with(links_of(player.uid), "friend") > 0 then
		world.schedule("friends_notify", player.uid, os.time(), { name = player.name, is_online = is_online, page = 1 })
	end
end

local function send_notices(notice: any, uid: string)
	local text = if notice.is_online
		then ui.text("friends-logged-in", `{notice.name} has logged in.`, { name = notice.name })
		else ui.text("friends-logged-out", `{notice.name} has logged out.`, { name = notice.name })
	local uids = uids_with(links_of(uid), "friend")
	local last = notice.page * NOTICES_PER_JOB
	for index = last - NOTICES_PER_JOB + 1, math.min(last, #uids) do
		world.announce(text, channel_of(uids[index]))
	end
	if last < #uids then
		notice.page += 1
		world.schedule("friends_notify", uid, os.time(), notice)
	end
end

local function handle_login(player: on.Entity)
	player:join(channel_of(player.uid), false)
	local count = #uids_with(links_of(player.uid), "received")
	if count > 0 then
		player:tell(ui.text("friends-requests-waiting", `Friend requests waiting: {count}.`, { count = count }))
	end
	schedule_notices(player, true)
end

local function forget_character(_: any, uid: string)
	local links = links_of(uid)
	for _ = 1, LINKS_PER_JOB do
		local other = next(links)
		if not other then
			break
		end
		set_link(other, uid, nil)
		links[other] = nil
	end
	if next(links) then
		lists:set(uid, links)
		world.schedule("friends_forget", uid, os.time(), nil)
	else
		lists:set(uid, nil)
	end
end

-- Opens the player's friend list.
function friends.open(player: on.Entity)
	show(player, 1)
end

-- Lists the uids of a character's friends.
function friends.list(uid: string): { string }
	return uids_with(links_of(uid), "friend")
end

function friends.are_friends(uid: string, other: string): boolean
	return links_of(uid)[other] == "friend"
end

function friends.setup(options: Options?)
	checks.option(config == nil, "friends is set up already")
	local defaults = { command = "friends", npcs = {}, max_friends = 50, max_requests = 20, notices = true }
	config = checks.with_defaults(options, defaults)
	for _, name in { "max_friends", "max_requests" } do
		local is_right = checks.is_amount(config[name], 1) and config[name] <= MAX_LIST
		checks.option(is_right, `{name} must be a whole number from 1 to {MAX_LIST}`)
	end
	lists = world.table("friends_lists", { replicated = false })

	if config.command ~= "" then
		on.command(config.command, handle_command)
	end
	ui.open_from(config.npcs, nil, friends.open)
	on.window(WINDOW, handle_action)
	on.login(handle_login)
	on.logout(function(player: on.Entity)
		schedule_notices(player, false)
	end)
	on.job("friends_notify", send_notices)
	on.job("friends_forget", forget_character)
	on.character_deleted(function(uid: string)
		world.schedule("friends_forget", uid, os.time(), nil)
	end)
end

return friends
