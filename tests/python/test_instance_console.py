"""Instances in the game and in the console."""

import pytest
from playing import Player
from playwright.sync_api import expect
from test_game import MARKUP, WORLD, press

SCRIPT = """local on = require("./marchland")
local world = require("@marchland/world")

on.command("enter", function(player, key) player:teleport("crypt", 4, 4, key) end)
on.command("open", function(player, key)
    local crypt = world.instance("crypt", key)
    crypt:open()
    crypt:set("<b>note</b>", key)
    crypt:set_spawn_group("guards", true)
    player:tell(`Opened {key}.`)
end)
on.command("fill", function(player, first)
    for number = tonumber(first), tonumber(first) + 10 do
        world.instance("crypt", `room-{number}`):open()
    end
    player:tell(`Filled from {first}.`)
end)"""
FILES = {
    "world.toml": """name = "Town"
        start = { map = "town", area = [[20, 20], [20, 20]] }
        maps = [
            { id = "town", flat = [64, 64], overflow_at = 1 },
            { id = "crypt", flat = [32, 32], instanced = true, exit = { map = "town", at = [30, 30] } },
        ]
        limits = { instances_per_account = 100 }""",
    "npcs.toml": 'npcs = [{ id = "guard", name = "Guard", resources = { hp = 25 } }]',
    "spawns.toml": 'spawns = [{ id = "guard", npc = "guard", map = "crypt", at = [10, 6], group = "guards" }]',
    "scripts/main.luau": SCRIPT,
}
PLAYER_COLOUR = [0xDF, 0xF0, 0xFF]
NPC_COLOUR = [0xF0, 0x95, 0x5A]
PLOT_HAS_COLOUR = """(colour) => {
    const canvas = document.getElementById("instance-plot");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.some((_, at) => at % 4 === 0 && colour.every((value, channel) => data[at + channel] === value));
}"""


@pytest.fixture
def ada(server, join):
    server.start(WORLD | FILES)
    return Player(server, join("Ada"))


def open_console(server, visit):
    console = visit(server.admin)
    console.fill("#token", (server.directory / "data/admin-token").read_text())
    press(console, "Open")
    return console


def open_crypt(player, key):
    player.say(f"/open {key}")
    expect(player.log).to_contain_text(f"Opened {key}.")


def test_the_game_names_an_overflow_instance_and_redraws_between_instances_of_one_map(server, join, ada):
    bob = Player(server, join("Bob"))
    label = bob.page.locator("#instance")
    expect(label).to_have_text("town 2")
    expect(ada.page.locator("#instance")).to_be_hidden()
    assert [player.value("link.instance") for player in (ada, bob)] == ["", "2"]

    open_crypt(bob, "guarded")
    bob.say("/enter guarded")
    expect(label).to_have_text("crypt (instance)")
    bob.wait_for_text("Guard")
    ada.say("/enter empty")
    ada.wait_until("link.instance === 'empty'")

    # The map and the position stay the same, so only the entities tell the two instances apart.
    bob.say("/enter empty")
    bob.wait_until("seen.texts.includes('Ada') && !seen.texts.includes('Guard')")
    bob.wait_until("link.instance === 'empty'")
    bob.say("/enter guarded")
    bob.wait_until("seen.texts.includes('Guard') && !seen.texts.includes('Ada')")

    bob.page.reload()
    expect(label).to_have_text("crypt (instance)")


def test_the_game_says_why_a_warp_into_an_instance_is_refused(server, join):
    world = FILES["world.toml"].replace("instances_per_account = 100", "instances = 1")
    warp = 'warps = [{ map = "town", area = [[23, 18], [26, 22]], to_map = "crypt", to = [4, 4] }]'
    server.start(WORLD | FILES | {"world.toml": f"{world}\n{warp}"})
    ada = Player(server, join("Ada"))
    open_crypt(ada, "only")
    ada.click(24, 20)
    expect(ada.log.locator(".refusal").first).to_contain_text("instances")
    assert ada.value("link.instance") == ""


def test_the_console_inspects_an_instance_sends_a_player_there_and_closes_it(server, visit, ada):
    open_crypt(ada, MARKUP)
    console = open_console(server, visit)
    panel = console.get_by_role("region", name="Instances")
    row = panel.locator("#instances tr")
    expect(row.locator("td")).to_have_text(["crypt", MARKUP, "0 players", "", "Inspect"])
    press(row, "Inspect")
    expect(panel.locator("#instance-facts b")).to_have_text(f"crypt {MARKUP}")
    expect(panel).to_contain_text("Spawn groups: guards")
    expect(panel.locator("#instance-data td")).to_have_text(["<b>note</b>", f'"{MARKUP}"'])
    assert panel.locator("img, td b").count() == 0

    panel.get_by_label("player", exact=True).fill("Ada")
    press(panel, "Send player")
    expect(ada.page.locator("#instance")).to_have_text("crypt (instance)")
    expect(panel.get_by_label("player", exact=True)).to_have_value("")
    for field, value in {"player": "Ada", "x": "5", "z": "7"}.items():
        panel.get_by_label(field, exact=True).fill(value)
    press(panel, "Send player")
    ada.wait_for_arrival(5, 7)
    assert ada.value("link.instance") == MARKUP
    expect(panel.locator("#instance-players button")).to_have_text(["Ada"])
    for colour in PLAYER_COLOUR, NPC_COLOUR:
        console.wait_for_function(PLOT_HAS_COLOUR, arg=colour)

    console.once("dialog", lambda dialog: dialog.dismiss())
    press(panel, "Close instance")
    expect(row).to_contain_text("1 player")
    expect(console.locator("figure", has_text="Players").locator("b")).to_have_text("1")
    expect(console.locator("#outcome")).to_have_text("Done: send-to-instance.")

    console.once("dialog", lambda dialog: dialog.accept())
    press(panel, "Close instance")
    expect(panel.locator("#instance")).to_contain_text("has closed.")
    expect(panel.locator("#instances")).to_have_text("None.")
    ada.wait_for_arrival(30, 30)
    expect(ada.page.locator("#instance")).to_be_hidden()


def test_the_console_pages_through_instances_and_searches_them(server, visit, ada):
    for first in range(0, 55, 11):
        ada.say(f"/fill {first}")
        expect(ada.log).to_contain_text(f"Filled from {first}.")

    panel = open_console(server, visit).get_by_role("region", name="Instances")
    keys = panel.locator("#instances td:nth-child(2)")
    expect(keys).to_have_count(50)
    press(panel, "Next page")
    expect(keys).to_have_count(5)
    expect(panel.locator("#instance-pages button")).to_have_text(["Previous page"])
    panel.get_by_label("Search instances").fill("room-7")
    expect(keys).to_have_text(["room-7"])
    expect(panel.locator("#instance-pages button")).to_have_count(0)


def test_the_console_shows_which_zones_were_moved_to_a_node(server, visit):
    server.start(WORLD)
    console = open_console(server, visit)
    node = {"name": "a", "state": "open", "is_steward": False, "connections": 0, "zones": ["yard:0,0", "yard:1,0"]}
    moves = {"moved_here": ["yard:0,0"], "balanced_here": ["yard:1,0"]}
    # A single server has no nodes, so the test answers for a cluster.
    console.route("**/api/nodes?*", lambda route: route.fulfill(json=[node | moves]))
    expect(console.locator("#nodes small")).to_have_text(
        ["moved here by an operator: yard:0,0", "moved here by load: yard:1,0"]
    )
