--!strict
-- Letters between characters, with attached items and money.
--
-- A letter is a record under `RECIPIENT/NUMBER`, a container and an expiry job. A returned letter gets a new record but
-- keeps its container, so a return moves no items and cannot fail for lack of room.
local on = require("@marchland")
local checks = require("@marchland/checks")
local ui = require("@marchland/ui")
local world = require("@marchland/world")

local CONTAINER_STACKS = checks.CONTAINER_STACKS
local DAY_S = 24 * 60 * 60
local MAX_SUBJECT_BYTES = 80
local MAX_BODY_BYTES = 1000
-- These three keep a window within its size, even if every stack has the largest data.
local MAX_ATTACHMENTS = 8
local PAGE_SIZE = 8
local MAX_SHOWN_STACKS = 16
local CLEAR_PAGE_SIZE = 100

export type Options = {
	npcs: { string }?,
	command: string?,
	currency: string?,
	postage: number?,
	attachment_postage: number?,
	max_attachments: number?,
	inbox_size: number?,
	expiry_s: number?,
}

export type Gift = { item: string, count: number?, data: any }

export type SystemLetter = { from: string, subject: on.Text, body: on.Text?, items: { Gift }? }

type Config = {
	npcs: { string },
	command: string?,
	currency: string,
	postage: number,
	attachment_postage: number,
	max_attachments: number,
	inbox_size: number,
	expiry_s: number,
}

type Letter = {
	from: string,
	-- The uid that the letter can go back to. System mail and returned letters have none.
	return_to: string?,
	subject: on.Text,
	body: on.Text,
	container: string?,
	expires_at_s: number?,
	is_read: boolean?,
	is_returned: boolean?,
}

type Mailbox = { letters: number, last_number: number }
-- Part of a stack in the bag. It stays there until the letter is sent.
type Attachment = { id: string, count: number }
type Values = { [string]: string }

local DEFAULTS = {
	npcs = {},
	currency = "coin",
	postage = 1,
	attachment_postage = 0,
	max_attachments = MAX_ATTACHMENTS,
	inbox_size = 50,
	expiry_s = 30 * DAY_S,
}

local LEAST_VALUES: { [string]: number } = {
	postage = 0,
	attachment_postage = 0,
	max_attachments = 0,
	inbox_size = 1,
	expiry_s = 1,
}

local LETTER_GONE = ui.text("mail-letter-gone", "That letter is no longer there.")
local INBOX = ui.text("mail-inbox", "Inbox")

local mail = {}
local config: Config
local letters: on.Table
local mailboxes: on.Table

-- Letters

-- The number is padded, so that keys sort in the order of arrival.
local function letter_key(uid: string, number: number): string
	return string.format("%s/%010d", uid, number)
end

local function parse_key(key: string): (string, number)
	local parts = string.split(key, "/")
	return parts[1], tonumber(parts[2]) :: number
end

local function container_of(letter: Letter): on.Container
	return world.container(letter.container :: string)
end

local function mailbox_of(uid: string): Mailbox
	return mailboxes:get(uid) or { letters = 0, last_number = 0 }
end

-- Puts a letter in a character's inbox, however full that is, and returns the letter's container.
local function post(uid: string, letter: Letter): on.Container
	local mailbox = mailbox_of(uid)
	mailbox.letters += 1
	mailbox.last_number += 1
	mailboxes:set(uid, mailbox)

	local key = letter_key(uid, mailbox.last_number)
	local expires_at_s = os.time() + config.expiry_s
	letter.container = letter.container or `mail/{key}`
	letter.expires_at_s = expires_at_s
	letters:set(key, letter)
	world.schedule("mail_expire", key, expires_at_s)
	world.deliver(uid, "mail_arrived", key)
	return container_of(letter)
end

-- Takes a letter out of its inbox, and leaves its container as it is.
local function remove(key: string)
	letters:set(key, nil)
	world.cancel("mail_expire", key)
	local uid = parse_key(key)
	local mailbox: Mailbox? = mailboxes:get(uid)
	if mailbox then
		mailbox.letters -= 1
		mailboxes:set(uid, mailbox)
	end
end

-- Posts a letter back to its sender. Returns false if there is nobody to return it to.
local function post_back(letter: Letter): boolean
	local uid = letter.return_to
	local sender = uid and world.characters({ uid })[uid]
	if not sender then
		return false
	end
	post(sender.uid, {
		from = sender.name,
		subject = letter.subject,
		body = letter.body,
		container = letter.container,
		is_returned = true,
	})
	return true
end

local function expire(_: any, key: string)
	local letter: Letter? = letters:get(key)
	if letter == nil then
		return
	end
	remove(key)
	local container = container_of(letter)
	if #container:stacks() > 0 and not post_back(letter) then
		checks.destroy_contents(container)
	end
end

-- Makes one page of a deleted character's letters expire now.
local function clear_inbox(after: string?, uid: string)
	local rows = letters:query({ prefix = `{uid}/`, limit = CLEAR_PAGE_SIZE, after = after })
	for _, row in rows do
		world.schedule("mail_expire", row.key, os.time())
	end
	if #rows == CLEAR_PAGE_SIZE then
		world.schedule("mail_clear", uid, os.time(), rows[#rows].key)
	end
end

local function close_mailbox(uid: string)
	mailboxes:set(uid, nil)
	world.schedule("mail_clear", uid, os.time())
end

local function announce_arrival(player: on.Entity, key: string)
	local letter: Letter? = letters:get(key)
	if letter and letter.is_returned then
		player:tell(ui.text("mail-came-back", "A letter of yours has come back."))
	elseif letter then
		player:tell(ui.text("mail-arrived", `A letter from {letter.from} has arrived.`, { from = letter.from }))
	end
end

-- Drafts

-- The stacks that a player may attach, as a list and by their ids. Money has an input of its own.
local function attachable_stacks(player: on.Entity): ({ on.Stack }, { [string]: on.Stack })
	local list = {}
	local by_id = {}
	for _, stack in player:stacks() do
		if checks.is_transferable(stack) and not checks.is_money(stack, config.currency) then
			table.insert(list, stack)
			by_id[stack.id] = stack
		end
	end
	return list, by_id
end

local function draft_of(player: on.Entity): { Attachment }
	return player:get("mail_draft") or {}
end

local function save_draft(player: on.Entity, draft: { Attachment })
	player:set("mail_draft", if #draft > 0 then draft else nil)
end

local function draft_without(player: on.Entity, stack_id: string): { Attachment }
	local draft = {}
	for _, attachment in draft_of(player) do
		if attachment.id ~= stack_id then
			table.insert(draft, attachment)
		end
	end
	return draft
end

local function postage_for(attachments: number): number
	return config.postage + config.attachment_postage * attachments
end

-- What a player has typed in an input, trimmed and without control characters.
local function typed(values: Values, id: string): string
	local text = string.gsub(values[id] or "", "%c", " ")
	return checks.trim(text)
end

-- Windows

local function open_window(player: on.Entity, widgets: { any })
	player:open("mail", { title = ui.text("mail-title", "Mail"), widgets = widgets })
end

local function sender_label(letter: Letter): any
	if letter.is_returned then
		return ui.label(ui.text("mail-returned-letter", "Returned to you"))
	end
	return ui.label(ui.text("mail-from", `From {letter.from}`, { from = letter.from }))
end

local function inbox_row(letter: Letter, number: number): any
	local text = if letter.is_read then ui.text("mail-read", "Read") else ui.text("mail-read-new", "Read (new)")
	return ui.row({ sender_label(letter), ui.label(letter.subject), ui.button(text, `read:{number}`) })
end

-- Shows the newest letters, or those that arrived before the one with the number `before`.
local function show_inbox(player: on.Entity, before: number?)
	local count = mailbox_of(player.uid).letters
	local usage = ui.text("mail-count", `{count} of {config.inbox_size} letters`, {
		count = count,
		size = config.inbox_size,
	})
	local widgets = { ui.row({ ui.label(usage), ui.button(ui.text("mail-compose", "Write a letter"), "compose") }) }
	local rows = letters:query({
		prefix = `{player.uid}/`,
		descending = true,
		limit = PAGE_SIZE + 1,
		after = if before then letter_key(player.uid, before) else nil,
	})
	local last_number = 0
	for index = 1, math.min(#rows, PAGE_SIZE) do
		last_number = select(2, parse_key(rows[index].key))
		table.insert(widgets, inbox_row(rows[index].value, last_number))
	end
	if before or #rows > PAGE_SIZE then
		local newest = ui.button(ui.text("mail-newest", "Newest"), "inbox", before ~= nil)
		local older = ui.button(ui.text("mail-older", "Older"), `inbox:{last_number}`, #rows > PAGE_SIZE)
		table.insert(widgets, ui.row({ newest, older }))
	end
	open_window(player, widgets)
end

local function show_letter(player: on.Entity, letter: Letter, number: number)
	local stacks = container_of(letter):stacks()
	local days = math.ceil(((letter.expires_at_s :: number) - os.time()) / DAY_S)
	local widgets = { sender_label(letter), ui.label(letter.subject), ui.label(letter.body) }
	for index = 1, math.min(#stacks, MAX_SHOWN_STACKS) do
		table.insert(widgets, ui.stack(stacks[index]))
	end
	if #stacks > MAX_SHOWN_STACKS then
		local more = #stacks - MAX_SHOWN_STACKS
		table.insert(widgets, ui.label(ui.text("mail-more-stacks", `Further stacks: {more}`, { count = more })))
	end
	table.insert(widgets, ui.label(ui.text("mail-days-left", `Days left: {days}`, { days = days })))
	local buttons = {
		ui.button(ui.text("mail-take", "Take attachments"), `take:{number}`, #stacks > 0),
		ui.button(ui.text("mail-return", "Return"), `return:{number}`, letter.return_to ~= nil),
		ui.button(ui.text("mail-delete", "Delete"), `delete:{number}`, #stacks == 0),
		ui.button(INBOX, "inbox"),
	}
	table.insert(widgets, ui.row(buttons))
	open_window(player, widgets)
end

local function attachment_row(attachment: Attachment, stack: on.Stack?): any
	local shown = if stack
		then ui.item(stack.item, attachment.count, stack.data or {})
		else ui.label(ui.text("mail-attachment-missing", "No longer in your bag"))
	return ui.row({ shown, ui.button(ui.text("mail-detach", "Remove"), `detach:{attachment.id}`) })
end

local function add_bag_rows(widgets: { any }, stacks: { on.Stack }, page: number)
	table.insert(widgets, ui.input("count", ui.text("mail-attach-count", "How many to attach (empty for all)")))
	local shown, number = ui.page(stacks, page, PAGE_SIZE)
	for _, stack in shown do
		local button = ui.button(ui.text("mail-attach", "Attach"), `attach:{stack.id}`)
		table.insert(widgets, ui.row({ ui.stack(stack), button }))
	end
	ui.add_pager(widgets, "bag_page", number, #stacks, PAGE_SIZE)
end

local function send_button(postage: number): any
	local text = if postage > 0
		then ui.items_text("mail-send-for", "Send for $items", config.currency, postage)
		else ui.text("mail-send", "Send")
	return ui.button(text, `send:{postage}`)
end

-- The inputs have no `value`, so a redraw leaves what the player has typed as it is. They are cleared by leaving the
-- window, which they do when a sent letter brings the inbox back.
local function show_draft(player: on.Entity)
	local draft = draft_of(player)
	local stacks, stacks_by_id = attachable_stacks(player)
	local widgets = {
		ui.input("to", ui.text("mail-to", "To")),
		ui.input("subject", ui.text("mail-subject", "Subject")),
		ui.input("body", ui.text("mail-body", "Message")),
		ui.input("money", ui.text("mail-money", "Money")),
	}
	if config.max_attachments > 0 then
		add_bag_rows(widgets, stacks, player:get("mail_bag_page") or 1)
	end
	if #draft > 0 then
		table.insert(widgets, ui.label(ui.text("mail-attached", "Attached")))
	end
	for _, attachment in draft do
		table.insert(widgets, attachment_row(attachment, stacks_by_id[attachment.id]))
	end
	table.insert(widgets, ui.row({ send_button(postage_for(#draft)), ui.button(INBOX, "inbox") }))
	open_window(player, widgets)
end

-- Writing

local function compose(player: on.Entity)
	save_draft(player, {})
	player:set("mail_bag_page", nil)
	show_draft(player)
end

local function turn_bag_page(player: on.Entity, page: string)
	player:set("mail_bag_page", tonumber(page))
	show_draft(player)
end

local function attach(player: on.Entity, stack_id: string, values: Values)
	local _, stacks_by_id = attachable_stacks(player)
	local stack: on.Stack? = stacks_by_id[stack_id]
	local count = if stack then checks.parse_count(values.count, stack.count) else nil
	local draft = draft_without(player, stack_id)
	if stack == nil then
		player:tell(ui.text("mail-stack-gone", "That stack is no longer there."))
	elseif count == nil then
		player:tell(ui.text("mail-bad-count", "Type a whole number up to the size of the stack, or nothing for all."))
	elseif #draft >= config.max_attachments then
		player:tell(ui.text("mail-too-many-attachments", "The letter holds no more attachments."))
	else
		table.insert(draft, { id = stack_id, count = count })
		save_draft(player, draft)
	end
	show_draft(player)
end

local function detach(player: on.Entity, stack_id: string)
	save_draft(player, draft_without(player, stack_id))
	show_draft(player)
end

local function text_refusal(player: on.Entity, subject: string, body: string): on.Text?
	if player.is_muted then
		return ui.text("mail-muted", "You cannot send letters while you are muted.")
	elseif subject == "" then
		return ui.text("mail-no-subject", "The letter needs a subject.")
	elseif #subject > MAX_SUBJECT_BYTES then
		return ui.text("mail-long-subject", "The subject is too long.")
	elseif #body > MAX_BODY_BYTES then
		return ui.text("mail-long-body", "The message is too long.")
	end
	return nil
end

local function recipient_refusal(player: on.Entity, uid: string?): on.Text?
	if uid == nil then
		return ui.text("mail-no-recipient", "Nobody has that name.")
	elseif uid == player.uid then
		return ui.text("mail-to-self", "You cannot write to yourself.")
	elseif mailbox_of(uid).letters >= config.inbox_size then
		return ui.text("mail-inbox-full", "That inbox is full.")
	end
	return nil
end

local function attachment_refusal(player: on.Entity, draft: { Attachment }): on.Text?
	local _, stacks_by_id = attachable_stacks(player)
	for _, attachment in draft do
		local stack: on.Stack? = stacks_by_id[attachment.id]
		if stack == nil or stack.count < attachment.count then
			return ui.text("mail-attachment-gone", "An attachment is no longer in your bag.")
		end
	end
	return nil
end

local function payment_refusal(player: on.Entity, money: number?, postage: number, shown_postage: string): on.Text?
	local currency = assert(world.item(config.currency), "the mail's currency is not an item")
	if money == nil then
		return ui.text("mail-bad-money", "Type the money as a whole number.")
	elseif tonumber(shown_postage) ~= postage then
		return ui.text("mail-postage-changed", "The postage has changed.")
	elseif checks.funds(player, config.currency) < money + postage then
		return ui.text("mail-cannot-pay", "You cannot pay for that.")
	elseif money > (CONTAINER_STACKS - MAX_ATTACHMENTS) * currency.stack then
		return ui.text("mail-too-much-money", "One letter cannot hold that much money.")
	end
	return nil
end

local function send(player: on.Entity, shown_postage: string, values: Values)
	local draft = draft_of(player)
	local to = typed(values, "to")
	local uid = world.find_character(to)
	local subject = typed(values, "subject")
	local body = typed(values, "body")
	local money = if typed(values, "money") == "" then 0 else checks.parse_amount(values.money, 0)
	local postage = postage_for(#draft)
	local refusal = text_refusal(player, subject, body)
		or recipient_refusal(player, uid)
		or attachment_refusal(player, draft)
		or payment_refusal(player, money, postage, shown_postage)
	if refusal then
		player:tell(refusal)
		show_draft(player)
		return
	end

	local letter: Letter = { from = player.name, return_to = player.uid, subject = subject, body = body }
	local container = post(uid :: string, letter)
	for _, attachment in draft do
		player:move(attachment.id, container, attachment.count)
	end
	player:move(config.currency, container, money)
	player:take(config.currency, postage)
	save_draft(player, {})
	player:tell(ui.text("mail-sent", `Your letter to {to} is sent.`, { to = to }))
	show_inbox(player)
end

-- Reading

local function read(player: on.Entity, letter: Letter, number: number)
	if not letter.is_read then
		letter.is_read = true
		letters:set(letter_key(player.uid, number), letter)
	end
	show_letter(player, letter, number)
end

local function take_attachments(player: on.Entity, letter: Letter, number: number)
	local taken, left = checks.move_what_fits(container_of(letter), player)
	if left == 0 then
		player:tell(ui.text("mail-taken", "You take the attachments."))
	elseif taken > 0 then
		player:tell(ui.text("mail-partly-taken", "You take what fits in your bag. The rest stays in the letter."))
	else
		player:tell(ui.text("mail-bag-full", "Your bag has no room for that."))
	end
	show_letter(player, letter, number)
end

local function return_letter(player: on.Entity, letter: Letter, number: number)
	if post_back(letter) then
		remove(letter_key(player.uid, number))
		player:tell(ui.text("mail-returned", "You return the letter."))
	else
		player:tell(ui.text("mail-sender-gone", "The sender no longer exists."))
	end
	show_inbox(player)
end

local function delete(player: on.Entity, letter: Letter, number: number)
	if #container_of(letter):stacks() == 0 then
		remove(letter_key(player.uid, number))
		player:tell(ui.text("mail-deleted", "You delete the letter."))
	else
		player:tell(ui.text("mail-not-empty", "Take the attachments first."))
	end
	show_inbox(player)
end

type Action = (on.Entity, string, Values) -> ()

-- Makes an action whose argument is the number of one of the player's letters, which may have expired meanwhile.
local function letter_action(act: (on.Entity, Letter, number) -> ()): Action
	return function(player: on.Entity, argument: string)
		local number = tonumber(argument) :: number
		local letter: Letter? = letters:get(letter_key(player.uid, number))
		if letter then
			act(player, letter, number)
		else
			player:tell(LETTER_GONE)
			show_inbox(player)
		end
	end
end

local function turn_inbox_page(player: on.Entity, before: string)
	show_inbox(player, tonumber(before))
end

local ACTIONS: { [string]: Action } = {
	inbox = turn_inbox_page,
	read = letter_action(read),
	take = letter_action(take_attachments),
	["return"] = letter_action(return_letter),
	delete = letter_action(delete),
	compose = compose,
	bag_page = turn_bag_page,
	attach = attach,
	detach = detach,
	send = send,
}

local function handle_action(player: on.Entity, action: string, values: Values)
	local name, argument = ui.parse_action(action)
	ACTIONS[name](player, argument, values)
end

-- Makes a message with no fallback fall back to its id. A letter can outlast its message in the locale files, and the
-- recipient's inbox would then fail to open.
local function with_fallback(text: any): any
	if type(text) == "table" and text.fallback == nil then
		return ui.text(text.message, text.message, text)
	end
	return text
end

-- Whether a window can show a script's text. One that it cannot would keep the recipient from opening the inbox.
local function is_showable(text: any, max_bytes: number): boolean
	local english = if type(text) == "table" and type(text.message) == "string" then text.fallback else text
	return type(english) == "string" and #english <= max_bytes
end

-- Sends system mail in any transaction, and creates its items. It is free, and a full inbox does not stop it.
-- Returns false, and creates nothing, if the character has been deleted.
function mail.send(uid: string, letter: SystemLetter): boolean
	assert(config, "call the mail's `setup` before `send`")
	local subject = with_fallback(letter.subject)
	local body = with_fallback(letter.body or "")
	if type(letter.from) ~= "string" or #letter.from > MAX_SUBJECT_BYTES then
		error(`from must be a string of up to {MAX_SUBJECT_BYTES} bytes`, 2)
	elseif not is_showable(subject, MAX_SUBJECT_BYTES) then
		error(`subject must be a string or a message of up to {MAX_SUBJECT_BYTES} bytes`, 2)
	elseif not is_showable(body, MAX_BODY_BYTES) then
		error(`body must be a string or a message of up to {MAX_BODY_BYTES} bytes`, 2)
	end
	if world.characters({ uid })[uid] == nil then
		return false
	end
	local container = post(uid, { from = letter.from, subject = subject, body = body })
	local gifts: { Gift } = letter.items or {}
	for _, gift in gifts do
		container:give(gift.item, gift.count, gift.data)
	end
	return true
end

-- Opens a player's inbox, in a transaction of that player.
function mail.open(player: on.Entity)
	show_inbox(player)
end

function mail.setup(options: Options?)
	checks.option(config == nil, "the mail is already set up")
	config = checks.with_defaults(options, DEFAULTS, { "command" })
	for name, least in LEAST_VALUES do
		checks.option(checks.is_amount((config :: any)[name], least), `{name} must be a whole number from {least}`)
	end
	checks.option(config.max_attachments <= MAX_ATTACHMENTS, `max_attachments must be at most {MAX_ATTACHMENTS}`)
	local highest_postage = postage_for(MAX_ATTACHMENTS)
	checks.option(checks.is_amount(highest_postage, 0), `a full letter's postage must be at most {checks.MAX_AMOUNT}`)
	checks.option(config.command == nil or type(config.command) == "string", "command must be a string")
	world.check_item(config.currency)

	letters = world.table("mail_letters", { replicated = false })
	mailboxes = world.table("mail_boxes", { replicated = false })
	on.window("mail", handle_action)
	on.delivery("mail_arrived", announce_arrival)
	on.job("mail_expire", expire)
	on.job("mail_clear", clear_inbox)
	on.character_deleted(close_mailbox)
	ui.open_from(config.npcs, config.command, mail.open)
end

return mail
