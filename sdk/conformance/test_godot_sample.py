"""Plays the project of `marchland new --client godot`, which Godot has never opened, through input events."""

import os
import subprocess

import pytest
from driver import SDK
from servers import BINARY, Server, url

EVERYWHERE = ["world", "ground", "walked east", "ran to a click", "chat", "reconnecting", "same node"]


@pytest.fixture
def project(tmp_path):
    subprocess.run([BINARY, "new", tmp_path / "game", "--client", "godot"], check=True)
    return tmp_path / "game-godot"


def play(project, server, *arguments):
    """Returns what the player saw. It gives up by itself if something does not happen."""
    script = SDK / "godot/conformance/play_sample.gd"
    godot = ["godot", "--headless", "--no-header", "--max-fps", "60", "--path", project, "--script", script]
    command = [*godot, "--", f"--url={url('ws', server.http)}", *arguments]
    environment = os.environ | {"XDG_DATA_HOME": str(project.parent / "user")}
    seen = []
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as game:
        try:
            for line in game.stdout:
                seen.append(line.rstrip())
                assert "ERROR" not in line and "WARNING" not in line, seen
                if seen[-1] == "restart the server":
                    server.kill()
                elif seen[-1] == "reconnecting":
                    server.start()
            assert game.wait() == 0, seen
        finally:
            game.kill()
    return seen


def test_the_godot_sample_plays_the_demo(project, demo):
    seen = play(project, demo, "--class=mage")
    in_the_demo = ["potion drunk", "picked up", "dialogue", "window closed", "cast bar", "damage", "cooldown"]
    assert set(EVERYWHERE + in_the_demo) <= set(seen)


def test_the_godot_sample_plays_the_world_beside_it_after_an_import(project, tmp_path):
    subprocess.run(["godot", "--headless", "--path", project, "--import"], check=True, capture_output=True)
    server = Server(tmp_path / "game", tmp_path / "data").start()
    try:
        assert set(EVERYWHERE) <= set(play(project, server))
    finally:
        server.kill()
