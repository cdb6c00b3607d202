"""What the demo does not show of windows, properties and casts, and the console's view of scripts."""

import pytest
from playing import Player
from playwright.sync_api import expect
from test_game import MARKUP, WORLD, press

SCRIPT = f"""local on = require("./marchland")
local function fail()
    error("{MARKUP}")
end
on.command("fail", function() fail() end)

local function show(player, text)
    player:open("form", {{ title = "<b>Form</b>", widgets = {{
        {{ type = "text", text = text }},
        {{ type = "item", item = "tail" }},
        {{ type = "input", id = "motto", label = "<u>Motto</u>", value = "none" }},
        {{ type = "button", text = "<b>Save</b>", action = "save" }},
    }} }})
end
on.command("form", show)
on.window("form", function(player, _, values)
    player:set("title", values.motto)
    player:close("form")
end)

on.command("note", function(player, text)
    player:set("note", {{ text = text }})
    player:after(600, "reminder")
end)
on.timer("reminder", function() end)
on.command("team", function(player, faction) player:set_faction(faction) end)
on.command("retrain", function(player) player:set_class("baker") end)"""
FILES = {
    "world.toml": WORLD["world.toml"] + '\nproperties = [{ id = "title", audience = "everyone" }]',
    "classes.toml": """classes = [
        { id = "cook", resources = { hp = 500 }, abilities = ["simmer"] },
        { id = "baker", resources = { hp = 500 } },
    ]""",
    "abilities.toml": """[[abilities]]
        id = "simmer"
        name = "<b>Simmer</b>"
        kind = "area"
        radius_m = 8
        angle_deg = 60
        cast_s = 60""",
    "npcs.toml": WORLD["npcs.toml"] + '\nfactions = [{ id = "red", hostile_to = ["players"] }]',
    "scripts/main.luau": SCRIPT,
}


@pytest.fixture
def ada(server, join):
    server.start(WORLD | FILES)
    return Player(server, join("Ada", "cook"))


def test_markup_in_a_window_and_a_title_stays_text_and_typing_survives_a_redraw(ada):
    form = ada.window("<b>Form</b>")
    ada.say(f"/form {MARKUP}")
    expect(form.locator("p")).to_have_text(MARKUP)
    expect(form.locator(".item")).to_have_text("<i>Tail</i>")
    motto = form.get_by_label("<u>Motto</u>")
    expect(motto).to_have_value("none")
    assert form.locator("img, b, i, u").count() == 0

    motto.fill(MARKUP[:10])
    ada.value("link.send({ chat: { text: '/form Again' } })")
    expect(form.locator("p")).to_have_text("Again")
    # The rest has a 1 and an e, which would use an ability and talk if the input had lost the focus.
    ada.page.keyboard.type(MARKUP[10:])
    press(form, "<b>Save</b>")
    expect(form).to_have_count(0)
    ada.wait_for_text(MARKUP)
    expect(ada.page.locator("#self .title")).to_have_text(MARKUP)
    assert ada.page.locator("#hud :is(img, b b, span b)").count() == 0


def test_a_cone_is_aimed_and_drawn_until_a_step_interrupts_its_cast(ada):
    is_marked = "blue > red"
    ada.use("<b>Simmer</b>")
    ada.point_at(124, 14)
    ada.wait_for_colour(124, 13, is_marked)
    ada.press("Escape")
    ada.wait_for_colour(124, 13, f"!({is_marked})")

    ada.use("<b>Simmer</b>")
    ada.click(118, 20)
    expect(ada.page.locator("#cast")).to_have_text("<b>Simmer</b>")
    ada.wait_for_text("<b>Simmer</b>")
    ada.wait_for_colour(118, 21, is_marked)
    ada.wait_for_colour(124, 13, f"!({is_marked})")

    ada.page.keyboard.down("s")
    ada.wait_until("seen.castBars.length === 2")
    ada.page.keyboard.up("s")
    assert ada.value("seen.castBars") == ["<b>Simmer</b>", ""]
    ada.wait_until("!seen.texts.includes('<b>Simmer</b>')")


def test_a_player_who_comes_later_sees_a_cast_under_way(server, join, ada):
    ada.use("<b>Simmer</b>")
    ada.click(118, 20)
    expect(ada.page.locator("#cast")).to_have_text("<b>Simmer</b>")
    Player(server, join("Bob", "baker", viewport={"width": 640, "height": 480})).wait_for_text("<b>Simmer</b>")


def test_a_player_sees_another_change_its_team_and_its_class(server, join, ada):
    bob = Player(server, join("Bob", "cook", viewport={"width": 640, "height": 480}))
    ada.wait_until("living('cook').length === 2")
    ada.press("t")
    expect(ada.page.locator("#target h2 .friendly")).to_have_text("Bob")
    bob.say("/team red")
    expect(ada.page.locator("#target h2 .hostile")).to_have_text("Bob")
    bob.say("/retrain")
    ada.wait_until("living('baker').length === 1")
    expect(bob.slot("<b>Simmer</b>")).to_have_count(0)


def test_the_console_shows_a_scripts_stack_and_an_entitys_data(server, visit, ada):
    ada.say("/fail")
    ada.say(f"/note {MARKUP}")
    console = visit(server.admin)
    console.fill("#token", (server.directory / "data/admin-token").read_text())
    press(console, "Open")
    errors = console.locator("#script-errors")
    expect(errors).to_contain_text(MARKUP)
    expect(errors.locator("pre")).to_have_text("at scripts/main.luau:3 at scripts/main.luau:5")

    entities = console.locator("#entities")
    console.get_by_label("Search entities").fill("ada")
    expect(entities.locator("tr", has_text="data note")).to_contain_text(f'{{"text":"{MARKUP}"}}')
    expect(entities.locator("tr", has_text="timer reminder")).to_be_visible()
    assert console.locator("main img").count() == 0
    console.get_by_label("Search entities").fill("rat")
    expect(entities.locator("summary")).to_contain_text("npc · rat")
    expect(entities.locator("tr", has_text="resources")).to_contain_text("hp 25")
