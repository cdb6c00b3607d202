"""Every command of the Zelands document, and the stock client's captured session."""

import os
import re
from pathlib import Path

import pytest
from twisted.protocols import amp
from twisted_client import DOCUMENTED, STOCK, Client

# At 10 pixels a metre, everyone starts at (1270, 200), a metre short of a border.
WORLD = {
    "world.toml": """name = "Yard"
        welcome = "Welcome"
        settings = { tick_ms = 20 }
        zelands = { pixels_per_m = 10 }
        combat = { pvp = true, miss_percent = 0, spread_percent = 0, regen_percent = 0, corpse_s = 0.5 }
        items = { cool_off_s = 3600 }
        start = { map = "yard", area = [[127, 20], [127, 20]] }
        maps = [{ id = "yard", flat = [256, 64] }]""",
    "classes.toml": """[[classes]]
        id = "archer"
        run_speed_mps = 50
        resources = { hp = 25 }
        stats = { attack = 10, attack_speed = 600 }
        items = [{ item = "bow", worn = true }, { item = "club" }, { item = "arrow", count = 3 }]""",
    "items.toml": """[[items]]
        id = "bow"
        slot = "right_hand"
        model = 14
        primary = { kind = "shot", range_m = 8, ammo = "arrow", clip = 2 }
        secondary = { kind = "block", power = 0.5 }
        tertiary = { kind = "reload" }

        [[items]]
        id = "club"
        slot = "right_hand"
        model = 89
        primary = { kind = "melee", range_m = 5, knockback_m = 2 }

        [[items]]
        id = "arrow"
        stack = 9""",
}


@pytest.fixture
def connect(server):
    server.start(WORLD)

    def connect(client_id=""):
        client = Client(server.zelands, DOCUMENTED)
        client.id = client.ask("PlayerConnected", client_id=client_id)["client_id"]
        client.spawn = client.told("PlayerSpawn")
        client.uid, client.bag = client.spawn.uid, client.told("ShowMessage", "Bag:").message
        return client

    return connect


def label(client, item):
    return int(re.search(rf"#(\d+) {item}", client.bag)[1])


def walk(client, watcher, x, status):
    """A player that has only just come has earned little distance, and is put back until it has."""
    watcher.unread = len(watcher.commands)
    while not any(it.name == "EntityMoved" and (it.uid, it.x) == (client.uid, x) for it in watcher.commands):
        client.do("PlayerMoved", x=x, y=200, status=status)
        watcher.ask("PlayerDanced")
    return watcher.told("EntityMoved", uid=client.uid, x=x)


def test_connecting_moving_messages_and_coming_back(server, connect):
    ada, bob = connect(), connect("an id that nobody was given")
    assert len({ada.id, bob.id, "an id that nobody was given"}) == 3
    assert (ada.spawn.x, ada.spawn.y, ada.spawn.status) == (1270, 200, "down_idle")
    ada.told("ShowMessage", message="Welcome", type="screen")
    ada.told("EntitySpawned", uid=bob.uid, x=1270, y=200, orientation="down", entity="archer")
    assert ada.ask("PlayerDanced").check(amp.UnhandledCommand)

    assert walk(bob, ada, 1350, "right").orientation == "right"
    bob.do("PlayerMoved", x=99999, y=200, status="right_idle")
    bob.told("EntityMoved", uid=bob.uid, x=1350)
    server.operate("announce", "Привет")
    bob.told("ShowMessage", message="Привет", type="screen")

    bob.do("PlayerDisconnected")
    ada.told("EntityRemoved", uid=bob.uid)
    back = connect(bob.id)
    assert (back.id, back.spawn.x, back.spawn.orientation) == (bob.id, 1350, "right")


def test_the_three_actions_spend_ammunition_have_a_reach_push_back_and_kill(connect):
    ada, bob = connect(), connect()
    walk(bob, ada, 1400, "left_idle")
    ada.do("PlayerMoved", x=1270, y=200, status="right_idle")
    ada.do("PlayerPrimaryAction")
    bob.told("EntityPrimaryAction", uid=ada.uid)
    ada.told("ShowMessage", "arrow x2")

    # Actions follow one another, so that shot has landed once this one begins.
    ada.do("PlayerSecondaryAction")
    bob.told("EntitySecondaryAction", uid=ada.uid)
    walk(bob, ada, 1320, "left_idle")
    assert not any(it.name == "EntityDamaged" for it in ada.commands), "13 m is out of reach"
    ada.do("PlayerPrimaryAction")
    ada.told("ShowMessage", "arrow x1")
    bob.told("EntityDamaged", uid=bob.uid)
    ada.do("PlayerPrimaryAction")
    ada.told("ShowMessage", message="reload first", type="chat")
    ada.do("PlayerTertiaryAction")
    bob.told("EntityTertiaryAction", uid=ada.uid)

    ada.do("PlayerItemEquipped", item_id=label(ada, "club"), slot=0)
    bob.told("EntityItemEquipped", uid=ada.uid, item_id=89, slot=0)
    ada.do("PlayerPrimaryAction")
    for client in ada, bob:
        client.told("EntityMoved", uid=bob.uid, x=1340, y=200)

    walk(ada, bob, 1300, "right_idle")
    ada.do("PlayerPrimaryAction")
    for client in ada, bob:
        client.told("EntityDied", uid=bob.uid, killer_id=ada.uid, item_id=89)
    bob.told("PlayerSpawn", x=1270, y=200)
    ada.told("EntitySpawned", uid=bob.uid, x=1270)


def test_an_item_is_dropped_ahead_cools_off_and_keeps_its_id_for_whoever_reaches_it(connect):
    ada, bob = connect(), connect()
    walk(bob, ada, 1400, "left_idle")
    ada.do("PlayerMoved", x=1270, y=200, status="right_idle")
    ada.do("PlayerItemDropped", item_id=label(ada, "club"))
    club = bob.told("EntitySpawned", entity="club", x=1285, y=200).uid
    assert ada.told("EntitySpawned", entity="club").uid == club
    assert "club" not in ada.told("ShowMessage", "Bag:").message

    ada.do("PlayerItemCollected", item_id=club)
    ada.told("ShowMessage", "only just dropped")
    bob.do("PlayerItemCollected", item_id=club)
    bob.told("ShowMessage", "out of reach")
    walk(bob, ada, 1290, "left_idle")
    bob.do("PlayerItemCollected", item_id=club)
    bob.told("ShowMessage", f"#{club} club x1")
    ada.told("EntityRemoved", uid=club)

    bob.do("PlayerItemEquipped", item_id=club, slot=0)
    bob.told("ShowMessage", f"#{club} club x1 (worn)")
    bob.do("PlayerItemDropped", item_id=club)
    ada.told("EntitySpawned", entity="club", x=1275)
    bob.do("PlayerItemDropped", item_id=12345)
    bob.told("ShowMessage", "not there")


def test_the_stock_clients_captured_session_gets_back_only_what_that_client_survives(server):
    server.start(WORLD)
    transcript = Path(os.environ.get("SHARED_DIR", "../shared"), "protocols/zelands-transcript.txt").read_text()
    clients, moves = {}, {"A": [], "B": []}
    for who, fields in re.findall(r"^ *[\d.]+ ([AB])->S \(\d+ B\) (.*)$", transcript, re.MULTILINE):
        box = amp.Box(field.encode().split(b"=") for field in fields.split())
        client = clients[who] = clients.get(who) or Client(server.zelands, STOCK)
        client.socket.sendall(box.serialize())
        while b"_ask" in box and not any(answer[b"_answer"] == box[b"_ask"] for answer in client.answers):
            client.pump()
        if box.get(b"_command") == b"PlayerClientReady":
            client.uid = client.told("PlayerCreated").player_id
            for other in clients.values():
                for seen in set(clients.values()) - {other}:
                    other.told("EntityCreated", entity_id=seen.uid)
        elif box.get(b"_command") == b"PlayerMoving":
            watcher, (x, y) = clients["AB".replace(who, "")], (round(float(box[key]), 3) for key in (b"x", b"y"))
            watcher.told("EntityMoving", entity_id=client.uid, x=x, y=y)
            moves[who].append((x, y))

    assert [len(moves[who]) for who in "AB"] == [4, 3]
    for who, other in "AB", "BA":
        told = clients[who].commands
        assert [(it.x, it.y) for it in told if it.name == "EntityMoving"] == moves[other]
        others = sorted(it.name for it in told if it.name != "EntityMoving")
        assert others == ["EntityCreated", "PlayerCreated", "PlayerSpawn"]
