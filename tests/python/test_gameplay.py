"""The demo's gameplay, played in the built-in game. zones/demo/README.md says where everything is."""

import shutil

import pytest
from playing import Player
from playwright.sync_api import expect
from test_game import press

# Commands that set a scene, where the admin API has none.
SCENE_SCRIPT = """local on = require("./marchland")
on.command("experience", function(player, amount) player:give_experience(tonumber(amount)) end)
on.command("wound", function(player)
    player:spend("hp", player.health - 1)
    player:spend("cp", player:resource("cp"))
end)
on.command("afflict", function(player, effect) player:afflict(effect) end)"""


@pytest.fixture
def demo(server):
    shutil.copytree("zones/demo", server.directory, dirs_exist_ok=True)
    server.start({"scripts/scene.luau": SCENE_SCRIPT})


@pytest.fixture
def play(demo, server, join):
    def play(name, class_id, experience=0, **device):
        player = Player(server, join(name, class_id, **device))
        if experience:
            player.say(f"/experience {experience}")
            player.wait_until("link.me.build.level > 1")
        return player

    return play


def test_a_mage_casts_from_the_hotbar_and_aims_at_the_ground(play):
    ada = play("Ada", "mage", experience=20_000)
    page = ada.page
    expect(page.locator("#actions kbd")).to_have_text(list("123456789"))
    ada.slot("Firebolt").hover()
    expect(page.get_by_role("tooltip")).to_have_text("Firebolt6 mp · 20 m · 1.5 s castHurls fire at one enemy.")

    ada.teleport(153, 114)
    ada.click_entity(153, 107)
    expect(page.locator("#target")).to_contain_text("Straw Golem")
    ada.slot("Firebolt").click()
    ada.wait_until("seen.hits.some((hit) => hit.by === link.me)")
    assert ada.value("seen.castBars") == ["Firebolt"]
    expect(page.locator("#cast")).to_be_hidden()

    # The two frost spells share a cooldown.
    ada.use("Frost Lance")
    expect(ada.slot("Frost Nova").locator("time")).not_to_be_empty()
    assert 0 < float(ada.slot("Frost Nova").evaluate("(it) => it.style.getPropertyValue('--cooldown')")) <= 1
    expect(ada.slot("Firebolt").locator("time")).to_be_empty()

    burning = page.locator("#target").get_by_title("Burning")
    # A spell can miss.
    while not burning.locator("sup").is_visible():
        swings = ada.value("seen.castBars.length")
        ada.use("Ignite")
        ada.wait_until(f"seen.castBars.length > {swings}")
    assert 0 < int(burning.locator("time").inner_text().removesuffix("s")) <= 9

    # The second golem has not been touched so far.
    was_hit = "seen.hits.some((hit) => hit.by === link.me && hit.victim.id !== link.me.target)"
    assert not ada.value(was_hit)
    ada.use("Meteor")
    ada.point_at(158, 107)
    ada.wait_for_colour(160, 107, "blue > red")
    ada.click(158, 107)
    ada.wait_until(was_hit)
    assert ada.value("seen.castBars.at(-1)") == "Meteor"
    assert ada.value("seen.swings.at(-1).point.x") == pytest.approx(158, abs=0.1)


def test_a_healer_mends_and_revives_a_friend_and_cleanses_itself(play):
    ada = play("Ada", "healer")
    bob = play("Bob", "warden", viewport={"width": 640, "height": 480})
    ada.teleport(145, 147)
    bob.teleport(148, 147)
    ada.click_entity(148, 147)
    expect(ada.page.locator("#target h2 .friendly")).to_have_text("Bob")

    bob.say("/wound")
    bob.wait_until("link.me.vitals.resources.hp < 100")
    ada.use("Mend")
    bob.wait_until(
        "seen.hits.some((hit) => hit.victim === link.me && hit.outcome === 'OUTCOME_HEALED' && hit.amount > 0)"
    )

    # Bob may regain some health before the poison ticks.
    while not bob.value("link.me.vitals.isDead"):
        hits = bob.value("seen.hits.length")
        bob.say("/wound")
        bob.say("/afflict poisoned")
        bob.wait_until(f"seen.hits.length > {hits} || link.me.vitals.isDead")
    expect(bob.page.locator("#prompt")).to_contain_text("You have fallen.")
    ada.click_entity(148, 147)
    expect(ada.page.locator("#target")).to_contain_text("hp 0 / 140")
    ada.use("Revive")
    expect(bob.log).to_contain_text("Ada has brought you back.")
    expect(bob.page.locator("#prompt")).to_be_empty()

    ada.press("Escape")
    expect(ada.page.locator("#target")).to_be_empty()
    ada.say("/afflict burning")
    expect(ada.page.locator("#self .effect.harmful")).to_have_attribute("title", "Burning")
    ends_ms = ada.value("Number(link.me.vitals.effectDetails[0].endsMs)")
    ada.use("Cleanse")
    expect(ada.page.locator("#self .effect")).to_have_count(0)
    assert ada.value("link.clockMs") < ends_ms


def test_a_talent_point_buys_an_ability_for_the_hotbar(play):
    ada = play("Ada", "warden", experience=100)
    expect(ada.log).to_contain_text("You have earned a talent point.")
    ada.say("/talents")
    talents = ada.window("Talents")
    expect(talents).to_contain_text("You have one talent point.")
    ada.wait_until("link.me.properties.talent_points === 1")

    press(talents, "Learn Sprint")
    expect(talents).to_contain_text("You have 0 talent points.")
    expect(talents.get_by_role("button", name="Toughness")).to_be_disabled()
    press(talents, "Close")
    expect(talents).to_have_count(0)
    ada.use("Sprint")
    expect(ada.page.locator("#self").get_by_title("Sprinting")).to_be_visible()


def test_the_giant_shows_where_its_rocks_will_fall_and_calls_adds(play):
    ada = play("Ada", "warden", experience=20_000)
    ada.teleport(161, 61)
    ada.click_entity(161, 57)
    expect(ada.page.locator("#target h2 .neutral")).to_have_text("Hill Giant")
    ada.wait_for_colour(163, 60.5, "red < green")
    ada.press("1")
    expect(ada.page.locator("#target h2 .hostile")).to_have_text("Hill Giant")
    is_red = "colourAt(link.me.x + 2, link.me.z).red > colourAt(link.me.x + 2, link.me.z).green"
    ada.wait_until(f"seen.texts.includes('Rockfall') && {is_red}")
    ada.wait_until(f"!seen.texts.includes('Rockfall') && !({is_red})")
    expect(ada.log).to_contain_text("Stones, wake up!")
    ada.wait_until("seen.texts.filter((text) => text === 'Rockling').length === 2")


def test_guards_fight_wolves(play):
    ada = play("Ada", "ranger")
    ada.teleport(145, 192)
    for attacker, victim in ("guard", "stray_wolf"), ("stray_wolf", "guard"):
        ada.wait_until(
            f"seen.hits.some((hit) => hit.by?.template === '{attacker}' && hit.victim.template === '{victim}')"
        )
    ada.wait_for_text("Road Guard")


def test_an_escort_is_paid_and_the_quest_log_follows_it(play):
    ada = play("Ada", "ranger", experience=20_000)
    quests = ada.window("Quests")
    ada.say("/quests")
    expect(quests).to_contain_text("You have no quests.")
    ada.press("Escape")
    expect(quests).to_have_count(0)

    ada.teleport(133, 145)
    ada.click_entity(131, 145)
    press(ada.page.locator("#dialogue"), "Lead the way.")
    expect(ada.log).to_contain_text("Stay close.")
    ada.say("/quests")
    expect(quests).to_contain_text("Escort: bring the herbalist to the marsh.")
    press(quests, "Close")

    ada.teleport(101, 146)
    expect(ada.log).to_contain_text("Robbers! Help!")
    ada.wait_until("living('robber').length === 2")
    target_health = "link.entities.get(link.me.target)?.vitals.resources?.hp"
    while ada.value("living('robber').length > 0"):
        ada.press("q")
        ada.wait_until(f"{target_health} > 0")
        ada.press("1")
        ada.wait_until(f"!{target_health}")
    ada.teleport(91, 159)
    expect(ada.log).to_contain_text("pays you 30 coins")
    ada.say("/quests")
    expect(quests).to_contain_text("Escort: done.")


def test_a_pet_takes_its_four_orders(play):
    ada = play("Ada", "warden")
    pet = ada.page.locator("#pet")
    ada.teleport(141, 155)
    ada.click_entity(139, 157)
    press(ada.page.locator("#dialogue"), "Come on, boy.")
    expect(pet).to_contain_text("Hound")
    expect(pet).to_contain_text("hp 80 / 80")

    ada.teleport(147, 114)
    pet_distance = "Math.hypot(link.pet.x - link.me.x, link.pet.z - link.me.z)"
    ada.wait_until(f"link.pet && !link.pet.isMoving && {pet_distance} < 4")
    press(pet, "Stay")
    ada.click(157, 114)
    ada.wait_for_arrival(157, 114)
    assert ada.value(pet_distance) > 6
    press(pet, "Follow")
    ada.wait_until(f"{pet_distance} < 4")

    # The pet is nearer, but it is not an enemy.
    ada.select("q", "Straw Golem")
    press(pet, "Attack")
    ada.wait_until("seen.hits.some((hit) => hit.by === link.pet && hit.victim.id === link.me.target)")
    press(pet, "Dismiss")
    expect(pet).to_be_empty()


def test_ore_is_mined_and_sold_for_a_key_in_the_vendor_window(play):
    ada = play("Ada", "warden")
    ada.teleport(147, 157)
    ada.wait_for_text("Iron Vein …")
    ada.click_entity(151, 161)
    expect(ada.log).to_contain_text("You mine 2 lumps of ore.")
    ada.wait_until("seen.texts.filter((text) => text === 'Iron Vein …').length === 1")

    ada.teleport(153, 139)
    ada.click_entity(155, 137)
    smithy = ada.window("Smithy")
    press(smithy, "Your bag")
    expect(smithy.locator(".item")).to_have_text(["Iron Ore ×2"])
    smithy.get_by_label("How many").fill("2")
    press(smithy, "Sell")
    expect(smithy).to_contain_text("You have 10 to spend.")
    press(smithy, "Goods")
    expect(smithy.locator(".item")).to_have_text(["Storehouse Key", "Dagger", "Round Shield", "Repeating Crossbow"])
    smithy.get_by_label("How many").fill("1")
    smithy.get_by_role("button", name="Buy").first.click()
    expect(smithy).to_contain_text("You have 0 to spend.")
    ada.press("b")
    expect(ada.page.locator("#bag")).to_contain_text("Storehouse Key")
    expect(ada.page.locator("#bag")).not_to_contain_text("Iron Ore")


def test_a_locked_door_stops_the_player_until_a_key_opens_it(server, play):
    ada = play("Ada", "warden")
    keyboard = ada.page.keyboard
    is_wood = "red > 1.3 * green"
    ada.teleport(163, 154)
    ada.wait_for_colour(163.3, 157.3, is_wood)

    # The player is drawn where the client predicts it. Ten ticks against the door would take it well past.
    keyboard.down("s")
    ada.wait_until("link.me.z > 155")
    pushed_until_ms = ada.value("link.clockMs + 10 * link.world.tickMs")
    ada.wait_until(f"link.clockMs > {pushed_until_ms}")
    keyboard.up("s")
    assert ada.value("client.me.position.z") < 156.5
    assert ada.value("seen.corrections") == 0
    ada.click(163, 157)
    expect(ada.log).to_contain_text("The door is locked.")

    server.operate("give", "Ada", "storehouse_key")
    ada.wait_until("link.bag.items.storehouse_key")
    ada.press("e")
    ada.wait_for_colour(163.3, 157.3, f"!({is_wood})")
    keyboard.down("s")
    ada.wait_until("link.me.z > 159")
    keyboard.up("s")
    ada.wait_until("!link.me.isMoving")
    ada.click(163, 163)
    expect(ada.log).to_contain_text("You find two tonics.")


def test_a_title_is_drawn_over_a_head_until_it_is_taken_off(play):
    ada = play("Ada", "warden")
    ada.say("/title")
    ada.wait_for_text("Newcomer")
    expect(ada.page.locator("#self .title")).to_have_text("Newcomer")
    ada.say("/title")
    ada.wait_until("!('title' in link.me.properties) && !seen.texts.includes('Newcomer')")


def test_a_german_browser_plays_in_german(play):
    ada = play("Ada", "mage", locale="de-AT")
    expect(ada.page.locator("#language")).to_have_value("de")
    expect(ada.log).to_contain_text("Willkommen in Thornvale.")
    ada.use("Feuerblitz")
    expect(ada.log.locator(".refusal")).to_have_text("Du brauchst ein Ziel.")
    ada.teleport(153, 139)
    ada.wait_for_text("Schmied …")
    ada.click_entity(155, 137)
    expect(ada.window("Schmiede")).to_contain_text("Lagerhausschlüssel")


def test_a_language_that_is_picked_at_login_outlasts_a_reload(demo, server, visit):
    page = visit(server.http, locale="en-GB")
    expect(page.locator("#language option")).to_have_text(["English", "Deutsch"])
    expect(page.locator("#language")).to_have_value("en")
    page.select_option("#language", "de")
    page.select_option("#class", "mage")
    page.fill("#name", "Ada")
    press(page, "Play")
    expect(page.locator("#actions")).to_contain_text("Feuerblitz")
    page.reload()
    expect(page.locator("#actions")).to_contain_text("Feuerblitz")
