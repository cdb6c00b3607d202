"""The demo's dungeon and arena, played in the built-in game."""

import shutil

import pytest
from playing import Player
from playwright.sync_api import expect
from test_game import press
from test_modules import expect_bag

CRYPT = "The Old Crypt"
ARENA = "The Proving Ground"
CRYPT_EXIT = (15, 27)
LOCKED = "You are locked out until the daily reset."


@pytest.fixture
def play(server, join):
    shutil.copytree("zones/demo", server.directory, dirs_exist_ok=True)
    server.start({})
    return lambda name, class_id: Player(server, join(name, class_id))


def form_party(leader, member):
    leader.say(f"/invite {member.value('link.me.name')}")
    press(member.page, "Join")
    expect(leader.page.locator("#party p")).to_have_count(2)


def wait_for_map(player, map_id):
    player.wait_until(f"link.world.map.id === '{map_id}'")


def wait_to_see(player, name):
    player.wait_until(f"[...link.entities.values()].some((it) => it.name === '{name}')")


def attack(player, name):
    """Clicks an enemy, and starts to attack it with the first ability."""
    wait_to_see(player, name)
    player.wait_for_text(name)
    drawn = player.value(f"[...client.entities.values()].find((it) => it.name === '{name}').position")
    player.click(drawn["x"], drawn["z"])
    expect(player.page.locator("#target h2")).to_contain_text(name)
    player.press("1")


def test_a_party_clears_the_crypt_and_is_then_locked_out(server, play):
    ada = play("Ada", "warden")
    bob = play("Bob", "ranger")
    form_party(ada, bob)

    ada.say("/dungeon")
    expect(ada.window(CRYPT).get_by_role("button", name="Enter: Heroic")).to_be_disabled()
    press(ada.window(CRYPT), "Enter: Normal")
    wait_for_map(ada, "crypt")
    bob.say("/dungeon")
    expect(bob.window(CRYPT)).to_contain_text("You or your party have an instance.")
    press(bob.window(CRYPT), "Enter: Normal")
    wait_for_map(bob, "crypt")
    wait_to_see(bob, "Ada")

    attack(ada, "Bone King")
    for player in ada, bob:
        expect(player.log).to_contain_text("You have cleared The Old Crypt.")
        expect_bag(player, coin=20)

    bob.click(*CRYPT_EXIT)
    wait_for_map(bob, "vale")
    bob.say("/dungeon")
    expect(bob.window(CRYPT)).to_contain_text("The instance that you cleared is still open.")
    press(bob.window(CRYPT), "Close")

    server.operate("close-instance", "crypt", ada.value("link.instance"))
    wait_for_map(ada, "vale")
    for player in ada, bob:
        player.say("/dungeon")
        expect(player.window(CRYPT)).to_contain_text(LOCKED)
        expect(player.window(CRYPT).get_by_role("button", name="Enter")).to_have_count(0)


def test_four_players_fight_an_arena_match_to_its_end(play):
    ada = play("Ada", "ranger")
    bob = play("Bob", "ranger")
    cy = play("Cy", "mage")
    dee = play("Dee", "mage")
    form_party(ada, bob)
    cy.teleport(145, 149)

    # The party is one team, although Cy joins the queue between its members.
    for player in ada, cy, bob, dee:
        player.say("/arena")
        press(player.window(ARENA), "Join the queue")
        expect(player.log).to_contain_text("You have joined the queue.")
    for player, team in (ada, "Red"), (bob, "Red"), (cy, "Blue"), (dee, "Blue"):
        expect(player.log).to_contain_text(f"Your team is {team}.")
        wait_for_map(player, "arena")

    # A team starts at one point, so Cy steps aside to be clicked.
    cy.wait_for_arrival(17, 9)
    cy.click(17, 12)
    for player in ada, bob:
        player.wait_until("[...link.entities.values()].some((it) => it.name === 'Cy' && it.z > 11.8)")
        attack(player, "Cy")

    for player in ada, bob:
        expect(player.log).to_contain_text("You have won. Your rating is 1516 (+16).")
    for player in cy, dee:
        expect(player.log).to_contain_text("You have lost. Your rating is 1484 (-16).")
    for player in ada, bob, cy, dee:
        wait_for_map(player, "vale")
        player.wait_until("!link.me.vitals.isDead && !link.me.vitals.faction")
    cy.wait_for_arrival(145, 149)

    cy.say("/arena")
    press(cy.window(ARENA), "Ladder")
    for row in "Ada: 1516", "Bob: 1516", "Cy: 1484", "Dee: 1484":
        expect(cy.window(ARENA)).to_contain_text(row)
