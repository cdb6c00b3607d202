"""What the three libraries do beyond the Rust client: transports, versions, lasting objects and prediction."""

import socket
import subprocess

import pytest
from driver import TIMEOUT_S
from running import run_in_court
from servers import url


@pytest.fixture(params=["godot", "csharp", "csharp_mono", "typescript"])
def library(request):
    return request.param


def make_certificate(directory, name):
    """A self-signed certificate for `localhost`, and its key."""
    certificate, key = directory / f"{name}.pem", directory / f"{name}.key"
    subject = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-out", certificate, "-keyout", key]
    subprocess.run([*command, *subject], check=True, capture_output=True)
    return certificate, key


def test_both_plain_transports_play_and_a_bad_address_is_refused(server, start_driver, library):
    ada = start_driver(library)
    for scheme in ["ws", "tcp"]:
        ada.do("join", url(scheme, server.address(scheme)), {"name": f"Ada{scheme}"})
        assert ada.refusal("join", url(scheme, server.address(scheme)), {"name": "Bob"}) == "already_connected"
        ada.do("say", scheme)
        ada.do("leave")
    assert ada.refusal("join", f"http://{server.http}/ws", {"name": "Ada"}) == "invalid_argument"
    assert ada.refusal("join", url("ws", server.tcp), {"name": "Ada"}) == "connection_failed"
    server.kill()
    for scheme in ["ws", "tcp"]:
        assert ada.refusal("join", url(scheme, server.address(scheme)), {"name": "Ada"}) == "connection_failed"


@pytest.mark.parametrize("scheme", ["wss", "tls"])
def test_tls_needs_a_known_certificate_for_the_host(stopped_server, start_driver, library, scheme, tmp_path):
    certificate, key = make_certificate(tmp_path, "server")
    other, _ = make_certificate(tmp_path, "other")
    server = stopped_server.start("--tls-cert", certificate, "--tls-key", key)
    by_number = url(scheme, server.address(scheme))
    by_name = by_number.replace("127.0.0.1", "localhost")
    trusting = {"name": "Ada", "certificate": certificate.read_text()}

    ada = start_driver(library)
    assert ada.refusal("join", by_name, {"name": "Ada"}) == "connection_failed"
    assert ada.refusal("join", by_name, {"name": "Ada", "certificate": other.read_text()}) == "connection_failed"
    assert ada.refusal("join", by_number, trusting) == "connection_failed"
    ada.do("join", by_name, trusting)
    ada.do("say", "In private")


def field(number, content):
    """One short protobuf field: a number below 128, or bytes."""
    if isinstance(content, int):
        return bytes([number << 3, content])
    key = number << 3 | 2
    return (bytes([key]) if key < 128 else bytes([key & 127 | 128, key >> 7])) + bytes([len(content)]) + content


GOODBYE_FOR_VERSION = field(1, 2) + field(2, b"another version")


@pytest.mark.parametrize(
    ("notice", "reason"),
    [
        (field(12, GOODBYE_FOR_VERSION + field(3, 2)), "client_too_old"),
        (field(12, GOODBYE_FOR_VERSION), "server_too_old"),
        (field(19, field(1, b"Ada") + field(2, 1)), "server_too_old"),
    ],
    ids=["a later version", "an earlier version", "an earlier revision"],
)
def test_a_version_mismatch_says_which_side_is_too_old(start_driver, library, notice, reason):
    ada = start_driver(library)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(TIMEOUT_S)
        joining = ada.begin("join", f"tcp://127.0.0.1:{listener.getsockname()[1]}", {"name": "Ada"})
        with listener.accept()[0] as connection:
            assert connection.recv(4096)
            frame = field(1, notice)
            connection.sendall(bytes([len(frame)]) + frame)
            assert ada.answer(joining)["reason"] == reason


def test_a_guests_secret_serves_all_its_characters_on_every_port_of_the_host(server, start_driver, library):
    ada = start_driver(library)
    ada.do("join", url("ws", server.http), {"name": "Ada", "lobby": True})
    ada.do("play", "Alt")
    assert ada.refusal("play", "Ada") == "already_connected"
    ada.do("leave")
    for name in ["alt", "ADA"]:
        ada.do("join", url("tcp", server.tcp), {"name": name})
        ada.do("leave")


def test_what_the_server_would_hang_up_on_is_refused_before_it_is_sent(server, start_driver, library):
    ada = start_driver(library)
    address = url("ws", server.http)
    assert ada.refusal("join", "tcp://127.0.0.1", {"name": "Ada"}) == "invalid_argument"
    assert ada.refusal("join", address, {"name": "Ada", "sign_up": True}) == "invalid_argument"
    ada.do("join", address, {"name": "Ada"})
    assert ada.refusal("say", "x" * 5000) == "too_long"
    assert ada.refusal("send_custom", "echo", "é" * 2100) == "too_long"
    assert ada.refusal("drop", "not a stack", 1) == "invalid_argument"
    assert ada.refusal("act", "") == "invalid_argument"
    ada.do("send_custom", "echo", "é" * 2000)
    assert ada.view().events("state_changed") == [["connecting"], ["playing"]]


def test_leaving_cancels_a_join(start_driver, library):
    ada = start_driver(library)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        joining = ada.begin("join", f"tcp://127.0.0.1:{silent.getsockname()[1]}", {"name": "Ada"})
        ada.do("leave")
        assert ada.answer(joining)["reason"] == "cancelled"


def test_objects_stay_in_place_through_a_restart(server, start_driver, library):
    ada, bob = start_driver(library), start_driver(library)
    ada.do("join", url("ws", server.http), {"name": "Ada"})
    bob.do("join", url("ws", server.http), {"name": "Bob"})
    before = ada.until(lambda view: len(view["entities"]) == 4)

    server.kill()
    assert len(ada.until_event("state_changed", "resuming")["entities"]) == 4
    bob.do("leave")
    server.start()
    after = ada.until_event("entity_left", "Bob")
    assert after["state"] == "playing" and after.events("entity_left") == [["Bob"]]
    for name in ["Ada", "Rat", "Vendor"]:
        assert after.entity(name)["object"] == before.entity(name)["object"]


def test_prediction_stops_at_a_wall_and_follows_a_teleport(server, start_driver, library):
    ada = start_driver(library)
    ada.do("join", url("ws", server.http), {"name": "Ada"})
    ada.do("hold", [-1, 0, 0])
    ada.until(lambda view: view.is_at("Ada", 51.2, 20) and view.entity("Ada")["server_position"][0] < 51.25)
    assert ada.view().events("corrected") == []

    server.operate("teleport", "Ada", "yard", "58", "43")
    ada.until(lambda view: view.is_at("Ada", 55.2, 43) and view.entity("Ada")["server_position"][0] < 55.25)
    ada.do("hold", [0, 0, 0])
    ada.do("go_to", [57, 0, 43])
    assert ada.until(lambda view: view.is_at("Ada", 57, 43)).events("teleported") == [[]]


def test_all_three_predict_without_corrections_on_a_bad_line(stopped_server, start_driver):
    server = stopped_server.start("--simulate-network", "delay=150ms,jitter=30ms")
    players = {library: start_driver(library) for library in ["godot", "csharp", "typescript"]}
    for name, run in run_in_court(server, players, seconds=15).items():
        assert run.moves_on_first_frame, name
        assert run.border_crossings >= 2, name
        assert run.largest_correction_m <= 0.1, name
