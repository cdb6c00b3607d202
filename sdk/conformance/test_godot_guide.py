"""Installs the Godot package into an empty project, and runs the code of docs/godot.md and docs/clients.md."""

import os
import re
import subprocess
import textwrap

import pytest
from driver import SDK, TIMEOUT_S
from guides import GUIDE_URL, code_blocks
from servers import url

MAIN_SCENE = """\
[gd_scene format=3]

[ext_resource type="Script" path="res://main.gd" id="main"]

[node name="Main" type="Node3D"]
script = ExtResource("main")
"""

# It plays the guide's game with the keyboard, and runs until the conditions hold.
PLAYER = """\
extends SceneTree

func _initialize():
    var main = load("res://main.tscn").instantiate()
    if "--settings" in OS.get_cmdline_user_args():
        main.client.secret_store = SettingsStore.new()
    root.add_child(main)
    while main.client.state != MarchlandClient.State.PLAYING:
        await process_frame
    var body = main.spawner.node_of(main.client.me)
    var start = body.position
    send(KEY_RIGHT, true)
    while main.client.me.server_position.x < start.x + 1:
        await process_frame
    send(KEY_RIGHT, false)
    print("The capsule has moved: ", body.position.x > start.x + 0.9)
    print("Each entity has a capsule: ", main.spawner.get_child_count() == main.client.entities.size())
    send(KEY_SPACE, true)
    await main.client.chat_received
    await main.client.whisper("Nobody", "This is answered after the guide's whisper")
    quit()

func send(key, is_pressed):
    var event = InputEventKey.new()
    event.keycode = key
    event.pressed = is_pressed
    Input.parse_input_event(event)
"""

AFTER_THE_FIRST_EXAMPLE = """\
while client.me.position.distance_to(Vector3(145, 0, 120)) > 0.1:
    await get_tree().process_frame
print("Arrived: ", result.ok)
result = await client.send_custom("buy", { item = "sword" })
print(result.reason)
get_tree().quit()
"""


@pytest.fixture
def project(tmp_path):
    """An empty project, after the guide's commands to install the addon."""
    project = tmp_path / "my-game"
    project.mkdir()
    (project / "project.godot").write_text('config_version=5\n[application]\nrun/main_scene="res://main.tscn"\n')
    (project / "main.tscn").write_text(MAIN_SCENE)
    (tmp_path / "sdk").symlink_to(SDK)
    [install] = [block for block in code_blocks("godot.md", "sh") if "package" in block]
    subprocess.run(["bash", "-ec", install], cwd=tmp_path, check=True, capture_output=True)
    return project


def godot(project, *arguments):
    """Returns the lines that Godot prints, of which none may be an error or a warning."""
    command = ["godot", "--headless", "--no-header", "--max-fps", "60", "--path", project, *arguments]
    environment = os.environ | {"XDG_DATA_HOME": str(project.parent / "user")}
    run = subprocess.run(command, check=False, env=environment, capture_output=True, text=True, timeout=TIMEOUT_S)
    assert (run.returncode, run.stderr) == (0, ""), run.stdout
    return run.stdout.splitlines()


@pytest.mark.parametrize(("flags", "store"), [([], "secrets/*"), (["--settings"], "settings.cfg")])
def test_the_godot_guide_moves_a_player_who_can_come_back(project, demo, flags, store):
    assert (project / "addons/marchland/LICENSE-MIT").exists()
    for block in code_blocks("godot.md", "(?:gdscript|ini)"):
        # Each block begins with a comment that names its file.
        with (project / re.match(r"[#;] ([\w.]+)", block)[1]).open("a") as file:
            file.write(block.replace(GUIDE_URL, url("ws", demo.http)))
    (project / "player.gd").write_text(PLAYER)
    godot(project, "--import")

    # The second run gets the guest back only if the first has kept its secret.
    for _ in range(2):
        assert set(godot(project, "--script", "player.gd", "--", *flags)) == {
            "Joined: ok",
            "The capsule has moved: true",
            "Each entity has a capsule: true",
            "Ada says Hello",
            "Refused: not_online",
        }
    assert len(list((project.parent / "user").rglob(store))) == 1


def test_the_first_example_of_the_reference_runs_in_godot(project, demo):
    example = code_blocks("clients.md", "gdscript")[0].replace(GUIDE_URL, url("ws", demo.http))
    body = textwrap.indent(example + AFTER_THE_FIRST_EXAMPLE, "    ")
    (project / "main.gd").write_text(f"extends Node3D\n\nfunc _ready():\n{body}")
    godot(project, "--import")
    assert {"Ada", "Reeve", "Arrived: true", "no_script"} <= set(godot(project))
