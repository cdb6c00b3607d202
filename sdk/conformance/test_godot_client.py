"""What only a real server shows of the Godot addon, beyond the scenarios that all libraries share."""

import subprocess

from driver import SDK, TIMEOUT_S
from servers import url


def test_a_turn_as_the_key_is_released_holds_in_godot(server):
    assemble = [SDK / "godot/assemble", "turn", "conformance"]
    project = subprocess.run(assemble, check=True, capture_output=True, text=True).stdout.strip()
    command = ["godot", "--headless", "--no-header", "--max-fps", "60", "--path", project]
    command += ["--script", "conformance/turn_after_running.gd", "--", url("ws", server.http)]
    run = subprocess.run(command, check=True, capture_output=True, text=True, timeout=TIMEOUT_S)
    moments = ["before the release", "0 ms after", "30 ms after", "60 ms after"]
    assert (run.stdout.splitlines(), run.stderr) == ([f"{moment}: [180.0, 180.0]" for moment in moments], "")


def test_godot_does_not_blame_the_certificate_of_a_server_without_tls(server, start_driver):
    answer = start_driver("godot").call("join", url("wss", server.http), {"name": "Ada"})
    assert answer["reason"] == "connection_failed"
    assert "it may have no TLS" in answer["detail"]
