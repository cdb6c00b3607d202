"""Two players in the built-in game, one with a keyboard and one with a phone."""

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
# The border is at X = 128, between the start and the rat.
WORLD = {
    "world": """name = "Yard"
        start = { map = "yard", area = [[124, 20], [124, 20]] }
        maps = [{ id = "yard", flat = [256, 64] }]""",
    "classes": """[[classes]]
        id = "cook"
        resources = { hp = 500 }
        stats = { attack = 10, attack_speed = 200 }
        items = [{ item = "pie" }]""",
    "npcs": 'npcs = [{ id = "rat", resources = { hp = 25 }, loot = "rat" }]',
    "spawns": 'spawns = [{ id = "rat", npc = "rat", map = "yard", at = [129, 20], respawn_s = 600 }]',
    "items": 'items = [{ id = "pie" }, { id = "tail", name = "<i>Tail</i>" }]',
    "loot": 'loot = [{ id = "rat", drops = [{ item = "tail" }] }]',
}


def sees(page, condition):
    page.wait_for_function(f"() => [...link.entities.values()].some((it) => {condition})")


def press(scope, text):
    scope.get_by_role("button", name=text, exact=True).click()


def items(page):
    page.wait_for_function("() => globalThis.link?.me")
    return page.evaluate("() => link.bag.stacks.map((stack) => stack.item)")


def test_two_players_meet_chat_kill_across_a_border_loot_trade_and_keep_it_all(server, join):
    for name, text in WORLD.items():
        (server.directory / f"{name}.toml").write_text(text)
    server.start()
    ada, bob = join("<b>Ada</b>"), join("Bob", **PHONE)

    ada.keyboard.press("Enter")
    ada.keyboard.type(MARKUP + "\n")
    expect(bob.locator("#log")).to_contain_text(f"<b>Ada</b>: {MARKUP}")

    bob.touchscreen.tap(195 + 48, 380 - 48)
    sees(ada, "it.name === 'Bob' && it.x === 126 && it.z === 18")
    ada.keyboard.down("s")
    sees(bob, "it.isPlayer && it.z > 21")
    ada.keyboard.up("s")

    ada.keyboard.press("q")
    expect(ada.locator("#target")).to_contain_text("rat")
    ada.keyboard.press("1")
    sees(ada, "it.pile")
    ada.keyboard.press("f")
    ada.keyboard.press("b")
    expect(ada.locator("#bag")).to_contain_text("<i>Tail</i>")

    ada.keyboard.press("t")
    press(ada.locator("#target"), "Trade")
    press(bob.locator("#prompt"), "Trade")
    press(ada.locator("#bag li", has_text="Tail"), "Offer")
    press(bob.locator("#bag li", has_text="pie"), "Offer")
    expect(ada.locator("#trade")).to_contain_text("You get pie")
    expect(bob.locator("#trade")).to_contain_text("You get <i>Tail</i>")
    for page in ada, bob:
        assert page.locator("#hud :is(img, b b, p i, span i)").count() == 0
        press(page.locator("#trade"), "Accept")
    expect(ada.locator("#trade")).to_be_empty()

    ada.reload()
    assert items(ada) == ["pie", "pie"]
    server.kill()
    expect(bob.locator("#status")).to_be_visible()
    server.start()
    assert items(bob) == ["tail"]
