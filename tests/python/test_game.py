"""The built-in game and the console, and the example clients beside them."""

import subprocess
import sys

from playwright.sync_api import expect

PHONE = {"viewport": {"width": 390, "height": 760}, "is_mobile": True, "has_touch": True}
MARKUP = "<img src=x onerror=alert(1)>"
# The border is at X = 128, between the start and the rat.
WORLD = {
    "world.toml": """name = "Yard"
        start = { map = "yard", area = [[124, 20], [124, 20]] }
        maps = [{ id = "yard", flat = [256, 64] }]""",
    "classes.toml": """[[classes]]
        id = "cook"
        resources = { hp = 500 }
        stats = { attack = 10, attack_speed = 200 }
        items = [{ item = "pie" }]""",
    "npcs.toml": 'npcs = [{ id = "rat", resources = { hp = 25 }, loot = "rat" }]',
    "spawns.toml": 'spawns = [{ id = "rat", npc = "rat", map = "yard", at = [129, 20], respawn_s = 600 }]',
    "items.toml": 'items = [{ id = "pie" }, { id = "tail", name = "<i>Tail</i>" }]',
    "loot.toml": 'loot = [{ id = "rat", drops = [{ item = "tail" }] }]',
}


def sees(page, condition):
    page.wait_for_function(f"() => [...link.entities.values()].some((it) => {condition})")


def press(scope, text):
    scope.get_by_role("button", name=text, exact=True).click()


def items(page):
    page.wait_for_function("() => globalThis.link?.me")
    return page.evaluate("() => link.bag.stacks.map((stack) => stack.item)")


def test_two_players_meet_chat_kill_across_a_border_loot_trade_and_keep_it_all(server, visit, join):
    server.start(WORLD)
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

    console = visit(server.admin)
    console.fill("#token", (server.directory / "data/admin-token").read_text())
    press(console, "Open")
    expect(console.locator("#chat")).to_contain_text(MARKUP)
    console.locator("#found button", has_text="<b>Ada</b>").click()
    expect(console.locator("#facts")).to_contain_text("pie")
    assert console.locator("main :is(img, bdi b, button b, td b)").count() == 0

    ada.reload()
    assert items(ada) == ["pie", "pie"]
    console.locator("form", has_text="Kick").locator("input").fill("<u>Rude</u>")
    press(console, "Kick")
    expect(ada.locator("#problem")).to_have_text("an operator removed you: <u>Rude</u>")

    server.kill()
    expect(bob.locator("#status")).to_be_visible()
    server.start({})
    assert items(bob) == ["tail"]


def test_a_page_from_another_origin_cannot_use_the_api_even_with_the_token(server, visit):
    server.start(WORLD | {"web/index.html": "<h1>Our own client</h1>"})
    page = visit(server.http)
    expect(page.locator("h1")).to_have_text("Our own client")
    headers = {"Authorization": "Bearer " + (server.directory / "data/admin-token").read_text().strip()}
    attempt = "([url, headers]) => fetch(url, { headers }).then((it) => it.status, (error) => error.name)"
    request = [f"http://{server.admin}/api/overview", headers]
    assert [it.evaluate(attempt, request) for it in (page, visit(server.admin))] == ["TypeError", 200]


def test_the_example_clients_play_and_a_worlds_own_sprite_is_drawn(server, join):
    square = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><path d="M0 0h9v9H0" fill="#f0f"/></svg>'
    server.start(WORLD | {"web/sprites/cook.svg": square})
    ada = join("Ada")
    centre = "world.getContext('2d').getImageData(world.width / 2, world.height / 2, 1, 1).data"
    ada.wait_for_function(f"() => {centre}[0] > 200 && {centre}[1] < 30")

    python = subprocess.check_output([sys.executable, "examples/client.py", f"ws://{server.http}/ws"], text=True)
    rust = subprocess.check_output(["target/debug/examples/bot", server.tcp], text=True)
    assert python == "has 1 pie\n" and rust.startswith("ran from [124, 0, 20]")
    expect(ada.locator("#log")).to_contain_text("Hello from Rust")


def test_a_guest_takes_a_password_and_a_second_character_and_an_operator_hears_its_report(server, visit, join):
    server.start(WORLD)
    ada, _ = join("Ada"), join("Pest")
    entity = ada.evaluate("() => link.me.id")
    ada.reload()
    ada.wait_for_function(f"() => globalThis.link?.me?.id === {entity}")
    ada.keyboard.press("Enter")
    ada.keyboard.type(f"/report Pest: {MARKUP}\n")
    expect(ada.locator("#log")).to_contain_text("Done.")
    press(ada, "Account")
    ada.fill("#new-password", "correct horse")
    press(ada, "Set password")
    expect(ada.locator("#guest")).to_be_hidden()
    ada.fill("#new-name", "<b>Alt</b>")
    press(ada, "Create and play")
    expect(ada.locator("#self h2")).to_contain_text("<b>Alt</b>")

    console = visit(server.admin)
    console.fill("#token", (server.directory / "data/admin-token").read_text())
    press(console, "Open")
    expect(console.locator("#reports")).to_contain_text(MARKUP)
    press(console, "Invites on")
    console.locator("form", has_text="Create invite").get_by_label("name").fill("beta")
    press(console, "Create invite")
    expect(console.locator("#secret")).to_contain_text("beta")

    phone = visit(server.http, **PHONE)
    phone.wait_for_selector("option", state="attached")
    phone.fill("#name", "Cy")
    phone.fill("#password", "correct horse")
    phone.click("#sign-up")
    phone.fill("#invite", console.inner_text("#secret").split()[-1])
    phone.click("#sign-up")
    press(phone, "Account")
    press(phone, "Log out")
    phone.wait_for_selector("#login")
    phone.wait_for_selector("option", state="attached")
    phone.fill("#name", "Ada")
    phone.fill("#password", "correct horse")
    press(phone, "Play")
    press(phone, "Account")
    expect(phone.locator("#characters li span")).to_have_text(["Adalevel 1", "<b>Alt</b>level 1"])
    assert "correct horse" not in phone.evaluate("() => JSON.stringify([localStorage, sessionStorage, link.hello])")
