"""A new world in the game: its own tiles, a dialogue, a command, and a reload."""

import subprocess

from conftest import BINARY
from playwright.sync_api import expect
from test_game import MARKUP, press

SCRIPT = f"""local on = require("./marchland")
on.talk("elder", function(player, _, choice)
    if choice then player:give("coin", 7) else player:ask("{MARKUP}", {{ {{ id = "yes", text = "<b>Yes</b>" }} }}) end
end)
on.message("double", function(player, value) player:send("doubled", {{ value.n * 2 }}) end)"""
# Beside the player, where the start's square is sand in the tileset and would be grass without it.
IS_SAND = """() => {
    const canvas = document.getElementById("world");
    const [red, green] = canvas.getContext("2d").getImageData(canvas.width / 2 + 40, canvas.height / 2 + 9, 1, 1).data;
    return red > green + 5;
}"""


def test_a_map_has_its_own_tiles_and_a_reloaded_script_is_playable(server, join):
    subprocess.run([BINARY, "new", server.directory], check=True)
    server.start({})
    ada = join("Ada")
    ada.wait_for_function(IS_SAND)

    (server.directory / "scripts/gift.luau").write_text(SCRIPT)
    assert server.operate("reload") == "Reloaded."
    ada.wait_for_function("() => [...link.entities.values()].some((it) => it.talks)")
    ada.keyboard.press("e")
    expect(ada.locator("#dialogue")).to_contain_text(MARKUP)
    press(ada.locator("#dialogue"), "<b>Yes</b>")
    expect(ada.locator("#dialogue")).to_be_empty()
    ada.keyboard.press("b")
    expect(ada.locator("#bag")).to_contain_text("Coin ×7")

    ada.keyboard.press("Enter")
    ada.keyboard.type("/where\n")
    expect(ada.locator("#log")).to_contain_text("on village.")
    asking = """() => new Promise((heard) => link.on("custom", heard).send({ custom: { name: "double", json: '{"n":2}' } }))"""
    assert ada.evaluate(asking) == {"name": "doubled", "json": "[4]"}
