"""Runs players along the walls of the court and over its border, and works out what each of them saw.

As a program, it measures the three libraries for a minute on a bad line: see docs/performance.md.
"""

import contextlib
import math
import tempfile
import time
from dataclasses import dataclass
from itertools import cycle, pairwise
from pathlib import Path

from driver import Driver, build
from servers import WORLD, Server, url

BORDER_X = 64
RUN_SPEED_MPS = 5
# Each direction and its seconds. Most press the runner against a wall, and none is held until it stands in a corner.
COURSE = [([1, 0, 0.6], 2.6), ([0.3, 0, -1], 1.1), ([-1, 0, -0.6], 2.9), ([-0.3, 0, 1], 1.1)]
START = (58, 42)
STILL = [0, 0, 0]


@dataclass
class Run:
    frames: list
    moves_on_first_frame: bool
    border_crossings: int
    largest_correction_m: float


def run_in_court(server, players, seconds):
    """`players` has a driver for each name. Returns each one's run."""
    for name, player in players.items():
        player.do("join", url("ws", server.http), {"name": name})
        server.operate("teleport", name, "yard", *map(str, START))
    for player in players.values():
        player.until(lambda view: all(view.is_at(name, *START) for name in players))
        player.call("record")
    # Each runner is at another part of the course, so that the distances between them keep changing.
    turns = sorted(
        (at_s, name, direction)
        for index, name in enumerate(players)
        for at_s, direction in schedule(0.2 + 1.9 * index, seconds)
    )
    began = time.monotonic()
    for at_s, name, direction in turns:
        time.sleep(max(0, began + at_s - time.monotonic()))
        players[name].do("hold", direction)
    return {name: finish(name, player) for name, player in players.items()}


def schedule(start_s, seconds):
    at_s = start_s
    for direction, length_s in cycle(COURSE):
        if at_s >= start_s + seconds:
            break
        yield at_s, direction
        at_s += length_s
    yield at_s, STILL


def finish(name, player):
    view = player.until(lambda view: view.is_at(name, *view.entity(name)["server_position"][::2]))
    frames = player.call("record")["frames"]
    before, first = next((a, b) for a, b in pairwise(frames) if b["direction"] != STILL)
    sides = [frame["positions"][name][0] > BORDER_X for frame in frames]
    return Run(
        frames=frames,
        moves_on_first_frame=math.dist(before["positions"][name], first["positions"][name]) > 0,
        border_crossings=sum(a != b for a, b in pairwise(sides)),
        largest_correction_m=max((distance for [distance] in view.events("corrected")), default=0),
    )


def speeds(frames, name):
    """The speed at which each frame drew the named player."""
    for a, b in pairwise(frames):
        if name in a["positions"] and name in b["positions"] and b["ms"] > a["ms"]:
            yield math.dist(a["positions"][name], b["positions"][name]) * 1000 / (b["ms"] - a["ms"])


def frozen_frames(frames, name):
    """How many frames drew the named player standing still, between the start of its run and the end."""
    moving = [index for index, speed in enumerate(speeds(frames, name)) if speed > 0]
    return moving[-1] - moving[0] + 1 - len(moving)


def main():
    with tempfile.TemporaryDirectory() as data, contextlib.ExitStack() as stack:
        libraries = ["godot", "csharp", "typescript"]
        for library in libraries:
            build(library)
        server = Server(WORLD, Path(data)).start("--simulate-network", "delay=150ms,jitter=30ms")
        stack.callback(server.kill)
        players = {library: stack.enter_context(contextlib.closing(Driver(library))) for library in libraries}
        runs = run_in_court(server, players, seconds=60)
    for name, run in runs.items():
        print(
            f"{name}: {len(run.frames)} frames, moves on the first: {run.moves_on_first_frame}, "
            f"{run.border_crossings} border crossings, largest correction {run.largest_correction_m:.3f} m"
        )
        for other in sorted(runs.keys() - {name}):
            fastest = max(speeds(run.frames, other)) / RUN_SPEED_MPS
            print(
                f"  draws {other} at up to {fastest:.2f} of its speed, frozen in {frozen_frames(run.frames, other)} frames"
            )


if __name__ == "__main__":
    main()
