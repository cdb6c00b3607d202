"""Starts a conformance driver, and calls its client. sdk/README.md describes the protocol."""

import json
import os
import socket
import subprocess
import time
from pathlib import Path

SDK = Path(__file__).resolve().parent.parent
# No scenario measures time. This only turns a hang into a failure.
TIMEOUT_S = 60
POLL_S = 0.03
COMMANDS = {
    "godot": [SDK / "godot/conformance/driver"],
    "csharp": [SDK / "csharp/conformance/driver"],
    "csharp_mono": [SDK / "csharp/conformance/driver", "--mono"],
    "typescript": [SDK / "typescript/conformance/driver"],
    "rust": [os.environ.get("RUST_DRIVER", SDK.parent / "target/debug/examples/conformance_driver")],
}


def build(library):
    script = SDK / library.removesuffix("_mono") / "conformance/build"
    if script.exists():
        subprocess.run([script], check=True)


class Driver:
    def __init__(self, library):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            listener.settimeout(TIMEOUT_S)
            command = [*COMMANDS[library], str(listener.getsockname()[1])]
            self.process = subprocess.Popen(command)
            self.socket, _ = listener.accept()
        self.socket.settimeout(TIMEOUT_S)
        self.lines = self.socket.makefile("rb")
        self.last_id = 0
        self.answers = {}

    def begin(self, call, *args):
        """Makes a call, and returns the id to give to `answer`."""
        self.last_id += 1
        line = json.dumps({"id": self.last_id, "call": call, "args": args}, ensure_ascii=False)
        self.socket.sendall(f"{line}\n".encode())
        return self.last_id

    def answer(self, call_id):
        while call_id not in self.answers:
            line = self.lines.readline()
            assert line, "the driver has exited"
            answer = json.loads(line)
            self.answers[answer["id"]] = answer
        return self.answers.pop(call_id)

    def call(self, call, *args):
        return self.answer(self.begin(call, *args))

    def do(self, call, *args):
        answer = self.call(call, *args)
        assert answer["ok"], answer

    def refusal(self, call, *args):
        """The reason of a call that must fail."""
        answer = self.call(call, *args)
        assert not answer["ok"] and answer["detail"], answer
        return answer["reason"]

    def view(self):
        return View(self.call("view")["view"])

    def until(self, condition):
        """Returns the first view that meets the condition."""
        deadline = time.monotonic() + TIMEOUT_S
        while not condition(view := self.view()):
            assert time.monotonic() < deadline, view
            time.sleep(POLL_S)
        return view

    def until_event(self, *event):
        return self.until(lambda view: list(event) in view["events"])

    def close(self):
        self.lines.close()
        self.socket.close()
        try:
            assert self.process.wait(TIMEOUT_S) == 0
        finally:
            self.process.kill()


class View(dict):
    def entity(self, name):
        return next((entity for entity in self["entities"] if entity["name"] == name), None)

    def is_at(self, name, x, z):
        """Whether the entity is drawn there."""
        entity = self.entity(name)
        return entity is not None and abs(entity["position"][0] - x) + abs(entity["position"][2] - z) < 0.05

    def count(self, item):
        return sum(stack["count"] for stack in self["bag"] if stack["item"] == item)

    def stack(self, item):
        return next(stack["id"] for stack in self["bag"] if stack["item"] == item)

    def events(self, name):
        return [event[1:] for event in self["events"] if event[0] == name]
