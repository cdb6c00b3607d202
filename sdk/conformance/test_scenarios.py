"""The scenarios that the three libraries and the Rust client all pass."""

import base64
import hmac
import json
import time

import pytest
from servers import url

PASSWORD = "correct horse"
TEXT = 'Grüße, 世界 🌍 "quoted" \\ [b]<i>'


@pytest.fixture(params=["godot-ws", "csharp-tcp", "csharp_mono-ws", "typescript-ws", "rust-tcp"])
def client_kind(request):
    return request.param.split("-")


@pytest.fixture
def library(client_kind):
    return client_kind[0]


@pytest.fixture
def scheme(client_kind):
    return client_kind[1]


@pytest.fixture
def join(server, start_driver, library, scheme):
    def join(name, address=None):
        player = start_driver(library)
        player.do("join", url(scheme, address or server.address(scheme)), {"name": name})
        return player

    return join


def sign(claims, key):
    def encode(data):
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = b".".join(encode(json.dumps(part).encode()) for part in [{"alg": "HS256", "typ": "JWT"}, claims])
    return (signed + b"." + encode(hmac.digest(key, signed, "sha256"))).decode()


def test_login_as_a_guest_with_a_password_and_with_a_token(stopped_server, start_driver, library, scheme, tmp_path):
    key = b"0123456789abcdef" * 2
    (tmp_path / "jwt.key").write_bytes(key)
    address = url(scheme, stopped_server.start("--jwt-secret", tmp_path / "jwt.key").address(scheme))
    player = start_driver(library)

    player.do("join", address, {"name": "Ada"})
    view = player.until(lambda view: view["catalog"]["items"])
    assert view["state"] == "playing"
    assert view.entity("Ada")["id"] == view["me"] and view.is_at("Ada", 60, 20)
    assert view["catalog"] == {
        "items": {"coin": "Coin", "tail": "Tail", "tea": "緑茶 🍵"},
        "abilities": {"scald": "Scald", "simmer": "Simmer"},
        "effects": {"burning": "Brûlé"},
    }
    player.do("drop", view.stack("coin"), 1)
    player.do("leave")
    assert player.view()["state"] == "disconnected"
    assert player.refusal("say", "Hello") == "not_connected"

    assert player.refusal("join", address, {"name": "Ada", "secret": "x" * 32}) == "name_taken"
    player.do("join", address, {"name": "ada", "secret": view["secret"]})
    assert player.view().count("coin") == 9
    player.do("leave")

    player.do("join", address, {"name": "Bob", "password": PASSWORD, "sign_up": True})
    player.do("leave")
    assert player.refusal("join", address, {"name": "Bob", "password": "wrong horse"}) == "wrong_password"
    player.do("join", address, {"name": "Bob", "password": PASSWORD, "lobby": True})
    view = player.view()
    assert (view["state"], view["characters"]) == ("lobby", ["Bob"])
    assert player.refusal("play", "Ada") == "name_taken"
    player.do("play", "Bobby")
    view = player.view()
    assert view.entity("Bobby")["id"] == view["me"]
    player.do("leave")

    claims = {"sub": "17", "exp": int(time.time()) + 600}
    assert player.refusal("join", address, {"name": "Cyd", "token": sign(claims, b"x" * 32)}) == "invalid_token"
    player.do("join", address, {"name": "Cyd", "token": sign(claims, key)})
    assert player.view().entity("Cyd")


def test_a_border_is_crossed_unnoticed(join):
    ada, bob = join("Ada"), join("Bob")
    assert bob.until(lambda view: view.entity("Ada")).entity("Ada")["zone"] == [0, 0]
    assert ada.refusal("go_to", [60, 0, 40]) == "unreachable"
    ada.do("go_to", [70, 0, 16])
    for player in [ada, bob]:
        view = player.until(lambda view: view.is_at("Ada", 70, 16) and view.entity("Ada")["zone"] == [1, 0])
        assert view.events("entity_entered").count(["Ada"]) == 1
        assert view.events("entity_left") == []
        assert view.events("refused") == []


def test_a_fight_across_the_border_with_cooldowns_effects_casts_and_loot(join):
    ada = join("Ada")
    rat = ada.until(lambda view: view.entity("Rat")).entity("Rat")["id"]
    assert ada.refusal("act", "scald") == "no_target"
    assert ada.refusal("select", 999_999) == "unknown_target"
    ada.do("select", rat)
    ada.do("act", "scald")
    view = ada.until(lambda view: view.entity("Rat")["effects_left_ms"])
    assert 500_000 < view.entity("Rat")["effects_left_ms"]["burning"] <= 601_000
    assert 500_000 < view["cooldowns_left_ms"]["scald"] <= 601_000
    assert ada.refusal("act", "scald") == "not_ready"

    ada.do("act", "simmer")
    ada.until(lambda view: 0 < view.entity("Ada")["cast_left_ms"] <= 61_000)
    # A player who comes later sees the cast too.
    join("Bob").until(lambda view: view.entity("Ada") and view.entity("Ada")["cast_left_ms"] > 0)
    ada.do("go_to", [63.5, 0, 20])
    view = ada.until_event("refused", "interrupted")
    ada.until(lambda view: view.is_at("Ada", 63.5, 20) and view.entity("Ada")["cast_left_ms"] == 0)

    # The ability of a button is named by its id like any other.
    ada.do("act", view["abilities"][0], rat)
    ada.do("auto_attack", rat)
    view = ada.until(lambda view: view.entity("Tail"))
    assert sum(amount for name, amount in view.events("entity_hit") if name == "Rat") >= 25
    ada.do("pick_up", view.entity("Tail")["id"])
    assert ada.view().count("tail") == 1


def test_a_party_and_a_trade(join):
    ada, bob = join("Ada"), join("Bob")
    assert ada.refusal("invite", "Nobody") == "not_online"
    ada.do("invite", "Bob")
    bob.until_event("invited", "Ada")
    bob.do("join_party", "Ada")
    assert bob.view()["party"] == ["Ada", "Bob"]

    ada_id, bob_id = ada.view()["me"], bob.view()["me"]
    coins = ada.until(lambda view: view.entity("Bob")).stack("coin")
    assert ada.refusal("offer_trade", bob_id, [{"stack": coins, "count": 11}]) == "bad_count"
    ada.do("offer_trade", bob_id, [{"stack": coins, "count": 5}])
    bob.until(lambda view: view["trade"]["requests"] == [ada_id])
    bob.do("offer_trade", ada_id, [])
    bob.until(lambda view: view["trade"]["theirs"] == [{"item": "coin", "count": 5}])

    accepted = bob.begin("accept_trade")
    bob.do("say", "Done?")
    ada.do("offer_trade", bob_id, [{"stack": coins, "count": 3}])
    assert bob.answer(accepted)["reason"] == "offer_changed"
    assert bob.view()["trade"]["theirs"] == [{"item": "coin", "count": 3}]

    accepted = bob.begin("accept_trade")
    ada.until(lambda view: view["trade"]["theirs"] == [])
    ada.do("accept_trade")
    assert bob.answer(accepted)["ok"]
    for player, count in [(ada, 7), (bob, 13)]:
        view = player.view()
        assert (view.count("coin"), view["trade"]["with"], view.events("trade_completed")) == (count, 0, [[]])


def test_a_dialogue_opens_a_window_whose_button_buys(join):
    ada = join("Ada")
    vendor = ada.until(lambda view: view.entity("Vendor")).entity("Vendor")["id"]
    ada.do("talk", vendor)
    assert ada.view()["dialogue"] == {"text": "Thirsty?", "choices": ["shop"]}
    ada.do("talk", vendor, "shop")
    assert ada.view()["windows"] == {"shop": {"title": "Théière", "texts": ["Tea costs 2."], "actions": ["tea"]}}

    assert ada.refusal("press_button", "shop", "coffee") == "not_offered"
    ada.do("press_button", "shop", "tea", {"title": "Sir"})
    view = ada.view()
    assert (view.count("coin"), view.count("tea")) == (8, 1)
    assert ada.until_event("property_changed", "Ada", "title", "Sir").entity("Ada")["properties"] == {"title": "Sir"}
    ada.do("close_window", "shop")
    assert ada.until_event("window_closed", "shop")["windows"] == {}


def test_text_beyond_ascii_arrives_whole(join):
    zoe, taro = join("Zoë"), join("太郎")
    taro.until(lambda view: view.entity("Zoë"))
    zoe.do("say", TEXT)
    taro.until_event("chat_received", "say", "Zoë", TEXT)
    taro.do("whisper", "Zoë", TEXT)
    zoe.until_event("chat_received", "whisper", "太郎", TEXT)
    # The limit is in bytes.
    zoe.do("say", "🌍" * 256)
    assert zoe.refusal("say", "🌍" * 257) == "too_long"

    value = {"ключ": [TEXT, "line\nbreak", -3, 2**53 - 1, 0.25, True], "nested": {"a": False}}
    zoe.do("send_custom", "echo", value)
    [[_, echoed]] = zoe.until_event("custom_received", "echo", value).events("custom_received")
    assert json.dumps(echoed, sort_keys=True) == json.dumps(value, sort_keys=True), "whole numbers stay whole"


def test_requests_that_overlap_each_get_their_own_answer(join):
    ada = join("Ada")
    coins = ada.view().stack("coin")
    calls = [("drop", coins, 1), ("select", 999_999), ("drop", coins, 50), ("whisper", "Nobody", "Hi"), ("select", 0)]
    answers = [ada.answer(call_id) for call_id in [ada.begin(*call) for call in calls]]
    reasons = [None if answer["ok"] else answer["reason"] for answer in answers]
    assert reasons == [None, "unknown_target", "bad_count", "not_online", None]


def test_a_dropped_connection_leaves_a_request_unknown_and_is_resumed(server, join, start_proxy, scheme):
    proxy = start_proxy(server.address(scheme))
    ada, bob = join("Ada", proxy.address), join("Bob")
    before = ada.until(lambda view: view.entity("Bob"))

    proxy.loses_answers = True
    dropping = ada.begin("drop", before.stack("coin"), 4)
    bob.until(lambda view: view.entity("Coin"))
    proxy.cut()
    assert ada.answer(dropping)["reason"] == "outcome_unknown"
    assert ada.until_event("state_changed", "resuming")["state"] == "resuming"
    assert ada.refusal("say", "Anyone?") == "not_connected"

    proxy.restore()
    after = ada.until(lambda view: view["state"] == "playing" and view.entity("Coin"))
    assert (after["me"], after.count("coin")) == (before["me"], 6)
    ada.do("say", "Back")
    assert ["Ada"] not in bob.until_event("chat_received", "say", "Ada", "Back").events("entity_left")


def test_a_resume_gives_way_to_a_login_elsewhere(server, join, start_driver, start_proxy, library, scheme):
    proxy = start_proxy(server.address(scheme))
    laptop, phone = join("Ada", proxy.address), start_driver(library)
    secret = laptop.view()["secret"]
    proxy.cut()
    laptop.until_event("state_changed", "resuming")
    phone.do("join", url(scheme, server.address(scheme)), {"name": "Ada", "secret": secret})
    proxy.restore()
    assert laptop.until_event("disconnected", "replaced")["state"] == "disconnected"
    phone.do("say", "Still here")


def test_a_server_that_is_killed_and_restarted_is_rejoined(server, join):
    ada = join("Ada")
    ada.do("send_custom", "gift", None)
    server.kill()
    ada.until_event("state_changed", "resuming")
    server.start()
    view = ada.until(lambda view: view["state"] == "playing")
    assert view.count("tea") == 1 and view.entity("Ada")["id"] == view["me"]
    ada.do("go_to", [62, 0, 16])
    ada.until(lambda view: view.is_at("Ada", 62, 16))


def test_a_kick_ends_the_session(server, join):
    ada = join("Ada")
    server.operate("kick", "Ada")
    assert ada.until_event("disconnected", "kicked")["state"] == "disconnected"
