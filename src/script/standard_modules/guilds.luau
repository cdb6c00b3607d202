--!strict
-- Guilds, with ranks, invitations, chat and a shared bank. See docs/modules/guilds.md.
local checks = require("@marchland/checks")
local guild_bank = require("@marchland/guild_bank")
local on = require("@marchland")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

export type Rank = { id: string, name: string, permissions: { string }? }
export type Filter = (text: string) -> string?
export type Options = {
	command: string?,
	chat_command: string?,
	npcs: { string }?,
	bank_npcs: { string }?,
	currency: string?,
	cost: number?,
	max_members: number?,
	invitation_s: number?,
	ranks: { Rank }?,
	filter: Filter?,
}

type Member = { rank: string, joined_s: number }
-- `key` is the name in lower case. The leader is stored apart from the ranks, so that a change of ranks keeps it.
type Guild = { key: string, name: string, leader: string, motd: string?, members: { [string]: Member } }
type Values = { [string]: string }

local WINDOW = "guilds"
local PAGE_SIZE = 10
-- Disbanding makes two changes for each member, and `world.characters` takes 100 uids.
local MAX_MEMBERS = 100
local MAX_RANK_ID_BYTES = 32
local MIN_NAME_BYTES = 3
local MAX_NAME_BYTES = 24
local MAX_TEXT_BYTES = 256
local LEADER_RANK = 1
local PERMISSIONS = { "invite", "kick", "promote", "motd", "deposit", "withdraw" }
local DEFAULT_RANKS: { Rank } = {
	{ id = "leader", name = "Leader" },
	{ id = "officer", name = "Officer", permissions = PERMISSIONS },
	{ id = "member", name = "Member", permissions = { "deposit", "withdraw" } },
	{ id = "recruit", name = "Recruit", permissions = { "deposit" } },
}

local NOT_MEMBER = ui.text("guilds-not-member", "You are not in a guild.")
local NOT_ALLOWED = ui.text("guilds-not-allowed", "Your rank does not allow that.")
local MUTED = ui.text("guilds-muted", "You cannot do that while you are muted.")
local FULL = ui.text("guilds-full", "The guild is full.")
local TEXT_REFUSED = ui.text("guilds-text-refused", "That text is too long, or is not allowed.")

local guilds = {}
local config: any
local records: on.Table
local memberships: on.Table
local invitations: on.Table

-- Members and ranks

local function channel_of(key: string): string
	return `guilds/{key}`
end

local function guild_of(uid: string): Guild?
	local key = memberships:get(uid)
	return if key then records:get(key) else nil
end

-- A member's position in `config.ranks`. A rank that the world no longer has counts as the lowest.
local function rank_of(guild: Guild, uid: string): number
	if uid == guild.leader then
		return LEADER_RANK
	end
	for position = LEADER_RANK + 1, #config.ranks do
		if config.ranks[position].id == guild.members[uid].rank then
			return position
		end
	end
	return #config.ranks
end

local function rank_text(position: number): any
	local rank = config.ranks[position]
	return ui.text(`guilds-rank-{rank.id}`, rank.name)
end

local function may(guild: Guild, uid: string, permission: string): boolean
	if not guild.members[uid] then
		return false
	end
	return uid == guild.leader or table.find(config.ranks[rank_of(guild, uid)].permissions or {}, permission) ~= nil
end

-- Whether `uid` may `kick`, `promote`, `demote` or `pass_lead` to another member. Nobody acts on an equal or makes one.
local function may_manage(guild: Guild, uid: string, verb: string, target: string): boolean
	local own_rank = rank_of(guild, uid)
	local target_rank = rank_of(guild, target)
	if target_rank <= own_rank then
		return false
	elseif verb == "promote" then
		return may(guild, uid, "promote") and target_rank - 1 > own_rank
	elseif verb == "demote" then
		return may(guild, uid, "promote") and target_rank < #config.ranks
	elseif verb == "kick" then
		return may(guild, uid, "kick")
	end
	return uid == guild.leader
end

-- Lists the members' uids by rank, and within a rank the longest-serving first.
local function roster_of(guild: Guild): { string }
	local uids = {}
	local ranks = {}
	for uid in guild.members do
		table.insert(uids, uid)
		ranks[uid] = rank_of(guild, uid)
	end
	table.sort(uids, function(a: string, b: string)
		if ranks[a] ~= ranks[b] then
			return ranks[a] < ranks[b]
		end
		local difference = guild.members[a].joined_s - guild.members[b].joined_s
		return if difference ~= 0 then difference < 0 else a < b
	end)
	return uids
end

local function add_member(guild: Guild, player: on.Entity)
	guild.members[player.uid] = { rank = config.ranks[#config.ranks].id, joined_s = os.time() }
	records:set(guild.key, guild)
	memberships:set(player.uid, guild.key)
	invitations:set(player.uid, nil)
	player:join(channel_of(guild.key))
end

local function remove_member(guild: Guild, uid: string)
	guild.members[uid] = nil
	records:set(guild.key, guild)
	memberships:set(uid, nil)
end

local function disconnect(player: on.Entity, key: string)
	player:leave(channel_of(key))
	guild_bank.close(player)
end

local function announce(guild: Guild, text: on.Text)
	world.announce(text, channel_of(guild.key))
end

-- Returns the guild that has invited a character. An invitation lasts only while its sender may invite to that guild,
-- so it cannot lead into a stranger's later guild of the same name.
local function inviting_guild(uid: string): Guild?
	local invitation = invitations:get(uid)
	if not invitation or invitation.expires_s <= os.time() then
		return nil
	end
	local guild = records:get(invitation.guild)
	return if guild and may(guild, invitation.from, "invite") then guild else nil
end

-- Text

-- Returns a player's text as others may see it, or nil if it is refused.
local function filter_text(text: string): string?
	if #text > MAX_TEXT_BYTES or string.find(text, "%c") then
		return nil
	end
	local filter: Filter? = config.filter
	return if filter then filter(text) else text
end

-- Names are ASCII, because `string.lower` folds nothing else, and other alphabets have letters that look the same.
local function is_valid_name(name: string): boolean
	local is_plain = string.match(name, "^[A-Za-z0-9 ]+$") ~= nil and not string.find(name, "  ")
	return is_plain and #name >= MIN_NAME_BYTES and #name <= MAX_NAME_BYTES and filter_text(name) == name
end

local function invited_text(name: string): on.Text
	return ui.text("guilds-invited", `You are invited to join {name}.`, { guild = name })
end

local function invitation_notice(name: string): on.Text
	if config.command == "" then
		return invited_text(name)
	end
	local english = `You are invited to join {name}. Say /{config.command} to answer.`
	return ui.text("guilds-invited-command", english, { guild = name, command = config.command })
end

local function motd_text(motd: string): on.Text
	return ui.text("guilds-motd", `Message of the day: {motd}`, { text = motd })
end

-- Actions. Each returns what its player is told.

local function create(player: on.Entity, shown_cost: string, name: string): on.Text
	local key = string.lower(name)
	if player.is_muted then
		return MUTED
	elseif not is_valid_name(name) then
		local english = `Choose another name, of {MIN_NAME_BYTES} to {MAX_NAME_BYTES} letters, digits or spaces.`
		return ui.text("guilds-bad-name", english, { least = MIN_NAME_BYTES, most = MAX_NAME_BYTES })
	elseif records:get(key) then
		return ui.text("guilds-name-taken", "That name is taken.")
	elseif tonumber(shown_cost) ~= config.cost then
		return ui.text("guilds-cost-changed", "The cost has changed.")
	elseif config.cost > 0 and player:count(config.currency) < config.cost then
		return ui.text("guilds-cannot-afford", "You cannot afford that.")
	end
	if config.cost > 0 then
		player:take(config.currency, config.cost)
	end
	add_member({ key = key, name = name, leader = player.uid, members = {} }, player)
	return ui.text("guilds-created", `You have founded {name}.`, { guild = name })
end

local function accept(player: on.Entity, key: string): on.Text
	local guild = inviting_guild(player.uid)
	if not guild or guild.key ~= key then
		return ui.text("guilds-no-invitation", "That invitation has ended.")
	elseif #roster_of(guild) >= config.max_members then
		return FULL
	end
	announce(guild, ui.text("guilds-member-joined", `{player.name} has joined the guild.`, { name = player.name }))
	add_member(guild, player)
	return ui.text("guilds-joined", `You have joined {guild.name}.`, { guild = guild.name })
end

local function decline(player: on.Entity): on.Text
	invitations:set(player.uid, nil)
	return ui.text("guilds-declined", "You have declined the invitation.")
end

local function invite(player: on.Entity, guild: Guild, name: string): on.Text
	if not may(guild, player.uid, "invite") then
		return NOT_ALLOWED
	elseif player.is_muted then
		return MUTED
	elseif #roster_of(guild) >= config.max_members then
		return FULL
	end
	local uid = world.find_character(name)
	if not uid then
		return ui.text("guilds-unknown-name", "Nobody has that name.")
	elseif memberships:get(uid) then
		return ui.text("guilds-other-is-member", "That player is in a guild already.")
	elseif inviting_guild(uid) then
		return ui.text("guilds-other-is-invited", "That player has an invitation already.")
	end
	invitations:set(uid, { guild = guild.key, from = player.uid, expires_s = os.time() + config.invitation_s })
	world.deliver(uid, "guilds_invited", guild.key)
	return ui.text("guilds-invitation-sent", "Your invitation has been sent.")
end

local function set_motd(player: on.Entity, guild: Guild, typed: string): on.Text
	local motd = filter_text(typed)
	if not may(guild, player.uid, "motd") then
		return NOT_ALLOWED
	elseif player.is_muted then
		return MUTED
	elseif not motd then
		return TEXT_REFUSED
	end
	guild.motd = if motd ~= "" then motd else nil
	records:set(guild.key, guild)
	if motd ~= "" then
		announce(guild, motd_text(motd))
	end
	return ui.text("guilds-motd-saved", "You have saved the message of the day.")
end

local function kick(guild: Guild, target: on.Character): on.Text
	remove_member(guild, target.uid)
	world.deliver(target.uid, "guilds_removed", { key = guild.key, name = guild.name })
	return ui.text("guilds-kicked", `You have removed {target.name} from the guild.`, { name = target.name })
end

local function change_rank(guild: Guild, target: on.Character, position: number): on.Text
	if position == LEADER_RANK then
		guild.members[guild.leader].rank = config.ranks[LEADER_RANK + 1].id
		guild.leader = target.uid
	else
		guild.members[target.uid].rank = config.ranks[position].id
	end
	records:set(guild.key, guild)
	local rank = config.ranks[position].name
	world.deliver(target.uid, "guilds_ranked", nil)
	local arguments = { name = target.name, rank = rank_text(position) }
	return ui.text("guilds-rank-changed", `{target.name} now has the rank {rank}.`, arguments)
end

local function manage(player: on.Entity, guild: Guild, verb: string, uid: string): on.Text
	local target = if guild.members[uid] then world.characters({ uid })[uid] else nil
	if not target then
		return ui.text("guilds-other-has-left", "That player is not in the guild.")
	elseif not may_manage(guild, player.uid, verb, uid) then
		return NOT_ALLOWED
	elseif verb == "kick" then
		return kick(guild, target)
	elseif verb == "pass_lead" then
		return change_rank(guild, target, LEADER_RANK)
	end
	return change_rank(guild, target, rank_of(guild, uid) + (if verb == "promote" then -1 else 1))
end

local function leave(player: on.Entity, guild: Guild): on.Text
	if guild.leader == player.uid then
		return ui.text("guilds-leader-cannot-leave", "Pass the lead on first, or disband the guild.")
	end
	remove_member(guild, player.uid)
	disconnect(player, guild.key)
	announce(guild, ui.text("guilds-member-left", `{player.name} has left the guild.`, { name = player.name }))
	return ui.text("guilds-left", `You have left {guild.name}.`, { guild = guild.name })
end

local function disband(player: on.Entity, guild: Guild, typed_name: string): on.Text
	if guild.leader ~= player.uid then
		return NOT_ALLOWED
	elseif string.lower(typed_name) ~= guild.key then
		return ui.text("guilds-confirm-disband", "Type the guild's name to disband it.")
	elseif #guild_bank.container(guild.key):stacks() > 0 then
		return ui.text("guilds-bank-not-empty", "Empty the guild bank first.")
	end
	for uid in guild.members do
		memberships:set(uid, nil)
		if uid ~= player.uid then
			world.deliver(uid, "guilds_removed", { key = guild.key, name = guild.name })
		end
	end
	records:set(guild.key, nil)
	disconnect(player, guild.key)
	return ui.text("guilds-disbanded", `You have disbanded {guild.name}.`, { guild = guild.name })
end

local function perform(player: on.Entity, verb: string, argument: string, values: Values): on.Text
	local guild = guild_of(player.uid)
	if verb == "decline" then
		return decline(player)
	elseif verb == "create" or verb == "accept" then
		if guild then
			return ui.text("guilds-already-member", "You are in a guild already.")
		end
		local name = checks.trim(values.name)
		return if verb == "create" then create(player, argument, name) else accept(player, argument)
	elseif not guild then
		return NOT_MEMBER
	elseif verb == "invite" then
		return invite(player, guild, checks.trim(values.name))
	elseif verb == "motd" then
		return set_motd(player, guild, checks.trim(values.motd))
	elseif verb == "leave" then
		return leave(player, guild)
	elseif verb == "disband" then
		return disband(player, guild, checks.trim(values.confirm))
	end
	return manage(player, guild, verb, argument)
end

-- The window

local MEMBER_BUTTONS = {
	{ verb = "promote", text = ui.text("guilds-promote", "Promote") },
	{ verb = "demote", text = ui.text("guilds-demote", "Demote") },
	{ verb = "kick", text = ui.text("guilds-kick", "Kick") },
	{ verb = "pass_lead", text = ui.text("guilds-pass-lead", "Make leader") },
}

local function show_without_guild(player: on.Entity)
	local widgets = {}
	local inviting = inviting_guild(player.uid)
	if inviting then
		table.insert(widgets, ui.label(invited_text(inviting.name)))
		local accept_button = ui.button(ui.text("guilds-accept", "Accept"), ui.action("accept", inviting.key))
		table.insert(widgets, ui.row({ accept_button, ui.button(ui.text("guilds-decline", "Decline"), "decline") }))
	end
	table.insert(widgets, ui.input("name", ui.text("guilds-new-name", "Name of a new guild")))
	local create_text = if config.cost > 0
		then ui.items_text("guilds-create-for", "Found a guild for $items", config.currency, config.cost)
		else ui.text("guilds-create", "Found a guild")
	table.insert(widgets, ui.button(create_text, ui.action("create", config.cost)))
	player:open(WINDOW, { title = ui.text("guilds-title", "Guild"), widgets = widgets })
end

local function member_row(player: on.Entity, guild: Guild, member: on.Character): any
	local position = rank_of(guild, member.uid)
	local english = `{member.name}, {config.ranks[position].name}`
	local arguments = { name = member.name, rank = rank_text(position) }
	local label = if member.is_online
		then ui.text("guilds-member-online", `{english} (online)`, arguments)
		else ui.text("guilds-member-offline", `{english} (offline)`, arguments)
	local widgets = { ui.label(label) }
	for _, button in MEMBER_BUTTONS do
		if may_manage(guild, player.uid, button.verb, member.uid) then
			table.insert(widgets, ui.button(button.text, ui.action(button.verb, member.uid)))
		end
	end
	return ui.row(widgets)
end

local function add_roster(widgets: { any }, player: on.Entity, guild: Guild, wanted_page: number)
	local roster = roster_of(guild)
	local uids, page = ui.page(roster, wanted_page, PAGE_SIZE)
	local characters = world.characters(uids)
	for _, uid in uids do
		if characters[uid] then
			table.insert(widgets, member_row(player, guild, characters[uid]))
		end
	end
	ui.add_pager(widgets, "page", page, #roster, PAGE_SIZE)
end

local function add_controls(widgets: { any }, player: on.Entity, guild: Guild)
	if may(guild, player.uid, "invite") then
		local input = ui.input("name", ui.text("guilds-player-name", "Player"))
		table.insert(widgets, ui.row({ input, ui.button(ui.text("guilds-invite", "Invite"), "invite") }))
	end
	if may(guild, player.uid, "motd") then
		local input = ui.input("motd", ui.text("guilds-motd-label", "Message of the day"), guild.motd)
		table.insert(widgets, ui.row({ input, ui.button(ui.text("guilds-save", "Save"), "motd") }))
	end
	if #config.bank_npcs == 0 then
		table.insert(widgets, ui.button(ui.text("guilds-bank-title", "Guild bank"), "bank"))
	end
	if guild.leader == player.uid then
		local input = ui.input("confirm", ui.text("guilds-confirm-label", "To disband, type the guild's name"))
		table.insert(widgets, ui.row({ input, ui.button(ui.text("guilds-disband", "Disband"), "disband") }))
	else
		table.insert(widgets, ui.button(ui.text("guilds-leave", "Leave"), "leave"))
	end
end

local function show(player: on.Entity, page: number)
	local guild = guild_of(player.uid)
	if not guild then
		show_without_guild(player)
		return
	end
	local widgets = {}
	if guild.motd then
		table.insert(widgets, ui.label(motd_text(guild.motd)))
	end
	add_roster(widgets, player, guild, page)
	add_controls(widgets, player, guild)
	player:open(WINDOW, { title = guild.name, widgets = widgets })
end

local function handle_action(player: on.Entity, action: string, values: Values)
	local verb, argument = ui.parse_action(action)
	if verb == "bank" then
		guild_bank.open(player)
	elseif verb == "page" then
		show(player, tonumber(argument) or 1)
	else
		player:tell(perform(player, verb, argument, values))
		show(player, 1)
	end
end

-- Other hooks

local function handle_chat_command(player: on.Entity, typed: string)
	local guild = guild_of(player.uid)
	local line = filter_text(checks.trim(typed))
	if not guild then
		player:tell(NOT_MEMBER)
	elseif player.is_muted then
		player:tell(MUTED)
	elseif not line then
		player:tell(TEXT_REFUSED)
	elseif line ~= "" then
		player:chat(channel_of(guild.key), line)
	end
end

local function handle_login(player: on.Entity)
	local guild = guild_of(player.uid)
	if guild then
		player:join(channel_of(guild.key))
		if guild.motd then
			player:tell(motd_text(guild.motd))
		end
	end
end

local function handle_invited(player: on.Entity, key: string)
	local guild = inviting_guild(player.uid)
	if guild and guild.key == key then
		player:tell(invitation_notice(guild.name))
	end
end

local function handle_ranked(player: on.Entity)
	local guild = guild_of(player.uid)
	if guild then
		local position = rank_of(guild, player.uid)
		local english = `Your rank is now {config.ranks[position].name}.`
		player:tell(ui.text("guilds-own-rank-changed", english, { rank = rank_text(position) }))
	end
end

local function handle_removed(player: on.Entity, former: { key: string, name: string })
	-- The player may have joined again before this delivery ran.
	if memberships:get(player.uid) ~= former.key then
		disconnect(player, former.key)
		player:close(WINDOW)
		player:tell(ui.text("guilds-removed", `You are no longer in {former.name}.`, { guild = former.name }))
	end
end

local function forget_character(_: any, uid: string)
	invitations:set(uid, nil)
	local guild = guild_of(uid)
	if not guild then
		return
	end
	local roster = roster_of(guild)
	if #roster == 1 then
		guild_bank.destroy_contents(guild.key)
		records:set(guild.key, nil)
		memberships:set(uid, nil)
		return
	elseif guild.leader == uid then
		guild.leader = roster[2]
		world.deliver(guild.leader, "guilds_ranked", nil)
	end
	remove_member(guild, uid)
end

local function bank_access(player: on.Entity): guild_bank.Access?
	local guild = guild_of(player.uid)
	if not guild then
		return nil
	end
	return {
		guild = guild.key,
		may_deposit = may(guild, player.uid, "deposit"),
		may_withdraw = may(guild, player.uid, "withdraw"),
	}
end

-- For the world's scripts

function guilds.open(player: on.Entity)
	show(player, 1)
end

guilds.open_bank = guild_bank.open

-- Describes a character's guild, and gives the id of its rank there; nil if it is in none.
function guilds.membership(uid: string): { key: string, name: string, rank: string, channel: string }?
	local guild = guild_of(uid)
	if not guild then
		return nil
	end
	local rank = config.ranks[rank_of(guild, uid)].id
	return { key = guild.key, name = guild.name, rank = rank, channel = channel_of(guild.key) }
end

local function problem_with_ranks(ranks: { any }): string?
	local seen = {}
	for _, rank in ranks do
		if type(rank) ~= "table" or type(rank.id) ~= "string" or type(rank.name) ~= "string" then
			return "each rank needs an id and a name"
		elseif seen[rank.id] or not checks.is_word(rank.id, MAX_RANK_ID_BYTES) then
			return `the rank id {rank.id} must be unique, with 1 to {MAX_RANK_ID_BYTES} letters, digits or underscores`
		end
		seen[rank.id] = true
		for _, permission in rank.permissions or {} do
			if not table.find(PERMISSIONS, permission) then
				return `there is no permission {permission}; there are {table.concat(PERMISSIONS, ", ")}`
			end
		end
	end
	return if #ranks < 2 then "ranks needs the leader's rank, and at least one more" else nil
end

local function register_hooks()
	ui.open_from(config.npcs, config.command, guilds.open)
	if config.chat_command ~= "" then
		on.command(config.chat_command, handle_chat_command)
	end
	on.window(WINDOW, handle_action)
	on.login(handle_login)
	on.delivery("guilds_invited", handle_invited)
	on.delivery("guilds_ranked", handle_ranked)
	on.delivery("guilds_removed", handle_removed)
	on.job("guilds_forget", forget_character)
	on.character_deleted(function(uid: string)
		world.schedule("guilds_forget", uid, os.time(), nil)
	end)
end

function guilds.setup(options: Options?)
	checks.option(config == nil, "guilds is set up already")
	local merged = checks.with_defaults(options, {
		command = "guild",
		chat_command = "g",
		npcs = {},
		bank_npcs = {},
		currency = "coin",
		cost = 0,
		max_members = MAX_MEMBERS,
		invitation_s = 3 * 24 * 60 * 60,
		ranks = DEFAULT_RANKS,
	}, { "filter" })
	checks.option(checks.is_amount(merged.cost, 0), `cost must be a whole number from 0 to {checks.MAX_AMOUNT}`)
	checks.option(checks.is_amount(merged.invitation_s, 1), "invitation_s must be a whole number of at least 1")
	local is_size_right = checks.is_amount(merged.max_members, 1) and merged.max_members <= MAX_MEMBERS
	checks.option(is_size_right, `max_members must be a whole number from 1 to {MAX_MEMBERS}`)
	checks.option(merged.filter == nil or type(merged.filter) == "function", "filter must be a function")
	local problem = problem_with_ranks(merged.ranks)
	checks.option(problem == nil, problem or "")
	checks.check_currency(merged.currency, merged.cost > 0)

	config = merged
	records = world.table("guilds_guilds", { replicated = false })
	memberships = world.table("guilds_members", { replicated = false })
	invitations = world.table("guilds_invitations", { replicated = false })
	guild_bank.setup({ currency = config.currency, npcs = config.bank_npcs, access_of = bank_access })
	register_hooks()
end

return guilds
