--!strict
local on = require("@marchland")
local mail = require("@marchland/mail")

mail.setup({
	npcs = { "postmaster" },
	command = "mail",
	currency = "penny",
	postage = 3,
	attachment_postage = 2,
	max_attachments = 2,
	inbox_size = 3,
	expiry_s = 3600,
})

-- Lets tests send system mail.
on.call("send_mail", function(order: any)
	local is_sent = false
	for _ = 1, order.copies or 1 do
		is_sent = mail.send(order.uid, order.letter)
	end
	return is_sent
end)

on.call("mail_error", function(order: any)
	local _, problem = pcall(mail.send, order.uid, order.letter)
	return problem
end)
