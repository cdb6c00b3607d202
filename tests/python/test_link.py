"""What the browser keeps for each world, and connections that drop or whose tab runs no timers."""

import shutil

from playing import Player
from playwright.sync_api import expect
from test_game import WORLD, press

OLD_SECRET = "0123456789abcdef" * 2
STOP_TIMERS = "window.setTimeout = window.setInterval = window.requestAnimationFrame = () => 0"


def with_line(line):
    return WORLD | {"world.toml": f"{line}\n{WORLD['world.toml']}"}


def switch_to(server, root, name):
    """Serves another world, with its own data, at the same address."""
    server.kill()
    server.directory = root / name
    server.start(with_line(f'id = "{name}"'))


def log_in(page, name, password="", button="Play"):
    page.evaluate("() => sessionStorage.clear()")
    page.reload()
    page.wait_for_selector("option", state="attached")
    page.fill("#name", name)
    page.fill("#password", password)
    press(page, button)


def play(page, *proof):
    """Logs in, and then out. Returns the secret that was accepted."""
    log_in(page, *proof)
    page.wait_for_selector("#self h2")
    return page.evaluate("() => { link.close(); return link.hello.secret; }")


def sign_up_and_log_out(page, name):
    log_in(page, name, "correct horse", "Sign up with this password")
    press(page, "Account")
    with page.expect_navigation():
        press(page, "Log out")


def test_each_world_at_one_address_keeps_its_own_secret(server, visit, tmp_path):
    switch_to(server, tmp_path, "north")
    page = visit(server.http)
    north = play(page, "Ada")

    switch_to(server, tmp_path, "south")
    sign_up_and_log_out(page, "Ada")
    south = play(page, "Ada", "correct horse")

    switch_to(server, tmp_path, "north")
    assert play(page, "ADA") == north
    switch_to(server, tmp_path, "south")
    assert play(page, "Ada") == south != north


def test_a_secret_kept_by_name_alone_survives_other_worlds_and_opens_its_own(server, visit, tmp_path):
    switch_to(server, tmp_path, "north")
    page = visit(server.http)
    page.evaluate(
        """async (secret) => {
            const { Link } = await import("./link.js");
            const link = new Link(`ws://${location.host}/ws`, { name: "Ada", secret });
            await new Promise((entered) => link.on("entered", entered));
            link.close();
            localStorage["secret:ada"] = secret;
        }""",
        OLD_SECRET,
    )

    switch_to(server, tmp_path, "south")
    assert play(page, "Ada") != OLD_SECRET
    switch_to(server, tmp_path, "east")
    sign_up_and_log_out(page, "Ada")
    log_in(page, "Ada")
    expect(page.locator("#problem")).not_to_be_empty()

    switch_to(server, tmp_path, "north")
    assert play(page, "Ada") == OLD_SECRET
    expect(page.locator("#problem")).to_be_empty()


def test_a_tab_that_reconnects_to_another_world_leaves_the_first_worlds_secret_alone(server, join, tmp_path):
    switch_to(server, tmp_path, "north")
    page = join("Ada")
    north = page.evaluate("() => link.hello.secret")

    switch_to(server, tmp_path, "south")
    page.wait_for_function("() => link.account.world === 'south' && link.me")
    page.evaluate("() => link.send({ setPassword: { new: 'correct horse' } })")
    page.wait_for_function("() => link.account.kind === 'KIND_PASSWORD'")
    page.evaluate("() => link.close()")

    switch_to(server, tmp_path, "north")
    assert play(page, "Ada") == north


def test_a_link_outlasts_the_idle_timeout_with_its_timers_stopped(server, visit):
    server.start(with_line("settings = { idle_timeout_s = 3 }"))
    page = visit(server.http)
    page.evaluate(f"() => {{ {STOP_TIMERS}; }}")
    # Two bare sockets, one after the other, are closed as idle. Each link must still answer after that.
    outcome = page.evaluate(
        """async () => {
            const { Link } = await import("./link.js");
            const url = `ws://${location.host}/ws`;
            const links = [new Link(url, { name: "Ada" }), new Link(`${url}?game=1`, { name: "Bob", lobby: true })];
            const dropped = Promise.race(links.map((link) => new Promise((closed) => link.on("closed", closed))));
            const idle = () => new Promise((closed) => (new WebSocket(url).onclose = ({ code }) => closed(code)));
            const codes = [await idle(), await idle()];
            const pong = (link) => new Promise((heard) => link.on("pong", heard).send({ ping: 7 }));
            const pongs = Promise.all(links.map(pong)).then((all) => all.map(({ nonce }) => nonce));
            return [codes, await Promise.race([pongs, dropped.then(() => "dropped")])];
        }"""
    )
    assert outcome == [[1008, 1008], ["7", "7"]]


def test_a_client_plays_past_the_idle_timeout_with_its_timers_and_frames_stopped(server, visit):
    server.start(with_line("settings = { idle_timeout_s = 3 }"))
    page = visit(server.http)
    page.evaluate(f"() => {{ {STOP_TIMERS}; }}")
    outcome = page.evaluate(
        """async () => {
            const { MarchlandClient } = await import("./marchland/index.js");
            const url = `ws://${location.host}/ws`;
            const client = new MarchlandClient();
            const states = [];
            client.on("stateChanged", (state) => states.push(state));
            await client.join(url, { name: "Ada" });
            const idle = () => new Promise((closed) => (new WebSocket(url).onclose = ({ code }) => closed(code)));
            const codes = [await idle(), await idle()];
            const { ok } = await client.destroy(client.bag.stacks[0].id, 1);
            return [codes, states, ok, client.bag.stacks];
        }"""
    )
    assert outcome == [[1008, 1008], ["connecting", "playing"], True, []]


def test_the_clients_binary_link_has_the_same_shapes_as_a_json_link(server, visit):
    shutil.copytree("zones/demo", server.directory, dirs_exist_ok=True)
    server.start({})
    binary, json = visit(server.http).evaluate(
        """async () => {
            const { Link, MarchlandClient } = await import("./marchland/index.js");
            const url = `ws://${location.host}/ws`;
            const describe = (link) => new Promise((described) => {
                const seen = { catalog: [] };
                link.on("catalog", (part) => seen.catalog.push(part));
                link.on("frameApplied", () => {
                    if (!link.me || !seen.catalog.at(-1)?.isLast || !link.sheet.abilities || !link.bag.size) return;
                    const { slot, ...me } = link.me;
                    const world = { ...link.world, clockMs: typeof link.world.clockMs };
                    described(structuredClone({ ...seen, me, world, bag: link.bag, sheet: link.sheet }));
                });
            });
            const client = new MarchlandClient();
            client.join(url, { name: "Ada", class: "mage" });
            const binary = await describe(client.link);
            return [binary, await describe(new Link(url, client.link.hello))];
        }"""
    )
    assert binary["catalog"][0]["abilities"]["firebolt"]["castMs"] == "1500"
    assert binary == json


def test_the_game_stays_on_the_screen_while_it_resumes(server, join):
    server.start(WORLD)
    ada = Player(server, join("Ada"))
    ada.wait_for_text("rat")
    ada.value("void (globalThis.before = client.me)")
    server.kill()
    expect(ada.page.locator("#status")).to_be_visible()
    ada.value("void (seen.texts = [])")
    ada.wait_for_text("rat")
    expect(ada.page.locator("#self h2")).to_be_visible()

    server.start({})
    expect(ada.page.locator("#status")).to_be_hidden()
    assert ada.value("client.me === before")
    ada.page.keyboard.down("s")
    ada.wait_until("link.me.z > 21")
