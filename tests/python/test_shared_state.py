"""Stacks' data, channels and long windows in the game, and the console's view of shared state."""

import re

import pytest
from playing import Player
from playwright.sync_api import expect
from test_game import MARKUP, WORLD, press

SCRIPT = """local on = require("./marchland")
local world = require("@marchland/world")
local scores = world.table("scores", {})
local KEEN = { name = "<i>Keen</i>", stats = { attack = 3 }, durability = 12, max_durability = 40 }

on.login(function(player)
    player:join("<b>guild</b>")
    player:join("news", false)
end)
on.command("quit", function(player) player:leave("<b>guild</b>") end)
on.command("kit", function(player)
    player:give("sword", 1, KEEN)
    player:give("coin", 2)
    player:give("coin", 2, { bound = true })
end)

local function show_bank(player, text, note)
    local widgets = { { type = "input", id = "note", label = "Note", value = note } }
    for index = 1, 60 do
        table.insert(widgets, { type = "list", horizontal = true, widgets = {
            { type = "item", item = "sword", data = KEEN },
            { type = "button", text = `Take {index}`, action = `{index}` },
        } })
    end
    table.insert(widgets, { type = "text", text = text })
    player:open("bank", { title = "Bank", widgets = widgets })
end
on.command("bank", function(player, text) show_bank(player, text, "") end)
on.window("bank", function(player, action, values) show_bank(player, `Took {action}`, values.note) end)

on.command("fill", function(player, text)
    for index = 100, 200 do
        scores:set(`{index}`, { text = text })
    end
    player:give("sword", 1, KEEN)
    player:move("pie", world.container("<b>vault</b>"), 1)
    world.schedule("pay", "later", os.time() + 3600)
    world.deliver(player.uid, "parcel", text)
    player:tell("Filled.")
end)
on.job("pay", function() world.announce("Paid.") end)
on.delivery("parcel", function() error("Torn") end)
on.call("post", function(name) world.deliver(world.find_character(name), "parcel") end)"""
FILES = {
    "items.toml": """items = [
        { id = "pie" },
        { id = "tail" },
        { id = "coin", stack = 100 },
        { id = "sword", slot = "right_hand", stats = { attack = 5 } },
    ]""",
    "scripts/main.luau": SCRIPT,
}
KEEN = "<i>Keen</i> +3 attack, durability 12/40"


@pytest.fixture
def ada(server, join):
    server.start(WORLD | FILES)
    return Player(server, join("Ada"))


def test_a_stacks_data_shows_in_the_bag_a_trade_and_a_pile_and_a_channel_carries_chat(server, join, ada):
    bob = Player(server, join("Bob", viewport={"width": 640, "height": 480}))
    ada.say("/kit")
    ada.press("b")
    bag = ada.page.locator("#bag")
    sword = bag.locator("li", has_text=KEEN)
    bound = bag.locator("li", has_text="bound")
    expect(sword.locator("span")).to_have_attribute("title", "attack 8")
    expect(bound.get_by_role("button")).to_have_text(["Split", "Destroy"])
    press(bound, "Split")
    expect(bound.get_by_role("button", name="Merge")).to_have_count(2)
    expect(bag.get_by_role("button", name="Merge")).to_have_count(2)

    ada.select("t", "Bob")
    press(ada.page.locator("#target"), "Trade")
    press(bob.page.locator("#prompt"), "Trade")
    press(sword, "Offer")
    expect(bob.page.locator("#trade")).to_contain_text(f"You get {KEEN}.")
    expect(bound.get_by_role("button")).to_have_count(0)
    press(ada.page.locator("#trade"), "Cancel")
    press(sword, "Drop")
    bob.wait_for_text("<i>Keen</i>")
    bob.wait_for_text("+3 attack, durability 12/40")

    channel = ada.page.get_by_label("Channel")
    expect(channel.locator("option")).to_have_text(["Say", "<b>guild</b>"])
    channel.select_option("<b>guild</b>")
    ada.page.keyboard.insert_text(MARKUP)
    ada.press("Enter")
    expect(bob.log).to_contain_text(f"[<b>guild</b>] Ada: {MARKUP}")
    assert bob.page.locator("#hud :is(img, b b, span i)").count() == 0
    ada.say("/quit")
    ada.wait_until("link.channels.size === 1")
    ada.say("Not for everyone")
    expect(ada.log).to_contain_text("You cannot chat on that channel.")


def test_a_long_window_keeps_its_place_and_what_is_typed(ada):
    ada.say("/bank Welcome")
    bank = ada.window("Bank")
    expect(bank.locator(".item").first).to_have_text(KEEN)
    note = bank.get_by_label("Note")
    note.fill("Rent")
    last = bank.get_by_role("button", name="Take 60")
    last.scroll_into_view_if_needed()
    ada.value("link.send({ chat: { text: '/bank Again' } })")
    expect(bank.locator("p")).to_have_text("Again")
    expect(last).to_be_in_viewport()
    expect(bank.get_by_label("Close")).to_be_in_viewport()

    # Both happen before the answer, which repeats the shorter note, can arrive.
    last.evaluate("(button) => { button.click(); document.querySelector('.window input').value += ' for May'; }")
    expect(bank.locator("p")).to_have_text("Took 60")
    expect(note).to_have_value("Rent for May")
    ada.value("link.send({ chat: { text: '/bank Cleared' } })")
    expect(note).to_have_value("")


def test_the_console_edits_records_opens_containers_and_manages_jobs_webhooks_and_call_tokens(server, visit, ada):
    ada.say(f"/fill {MARKUP}")
    expect(ada.log).to_contain_text("Filled.")
    console = visit(server.admin)
    console.on("dialog", lambda dialog: dialog.accept())
    console.fill("#token", (server.directory / "data/admin-token").read_text())
    press(console, "Open")

    records = console.get_by_role("region", name="Records")
    expect(records.locator("tr")).to_have_count(100)
    press(records, "Next page")
    expect(records.locator("tr code")).to_have_text([f'{{"text":"{MARKUP}"}}'])
    press(records, "Edit")
    expect(records.get_by_label("Key")).to_have_value("200")
    records.get_by_label("Value").fill("{ points: 7 }")
    press(records, "Save record")
    expect(console.locator("#outcome")).to_contain_text("must be JSON")
    records.get_by_label("Value").fill('{ "points": 7 }')
    press(records, "Save record")
    expect(records.locator("tr code")).to_have_text('{"points":7}')
    press(records, "Delete")
    expect(records).to_contain_text("No records.")

    containers = console.get_by_role("region", name="Containers")
    press(containers, "<b>vault</b>")
    press(containers.locator("tr", has_text="pie"), "History")
    expect(containers).to_contain_text("Ada → the container <b>vault</b>")

    jobs = console.get_by_role("region", name="Jobs")
    expect(jobs.locator(".set-aside")).to_contain_text(MARKUP)
    assert console.locator("main :is(img, b b, button b, td b)").count() == 0
    press(jobs.locator(".set-aside"), "Cancel")
    expect(jobs.locator("article")).to_have_count(1)
    press(jobs, "Run now")
    expect(ada.log).to_contain_text("Paid.")

    webhooks = console.get_by_role("region", name="Webhooks")
    webhooks.get_by_label("name").fill("news")
    webhooks.get_by_label("url").fill(f"http://{server.http}/private")
    press(webhooks, "Set webhook")
    expect(console.locator("#secret")).to_contain_text("whsec_")
    expect(webhooks.locator("td").nth(1)).to_have_text(f"http://{server.http}")
    press(console, "Hide")
    press(webhooks, "Remove")
    expect(webhooks).to_contain_text("None.")

    form = console.locator("form", has_text="Create call token")
    form.get_by_label("name").fill("shop")
    press(form, "Create call token")
    expect(console.locator("#secret")).to_contain_text("shop")
    token = re.search(r"once: (\S+)", console.locator("#secret").inner_text())[1]
    ada.value("link.close()")
    expect(console.locator("#found .online")).to_have_count(0)
    headers = {"Authorization": f"Bearer {token}", "Idempotency-Key": "1"}
    assert console.request.post(f"http://{server.admin}/api/calls/post", headers=headers, data='"Ada"').ok
    press(console.locator("#found"), "Ada")
    facts = console.locator("#facts")
    expect(facts).to_contain_text("Waiting deliveries: 1 × parcel")
    expect(facts).to_contain_text(re.compile(r"uid [0-9a-f-]{36}"))
    expect(facts.locator("code")).to_contain_text('"name":"<i>Keen</i>"')
