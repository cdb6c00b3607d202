"""The real binary, and windows of a real Chromium."""

import json
import os
import subprocess
from threading import Thread

import pytest
from playwright.sync_api import expect, sync_playwright

# No test measures time. This only turns a hang into a failure.
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)
BINARY = os.environ.get("MARCHLAND", "target/debug/marchland")


class Server:
    """Serves the world in a directory, on the same HTTP port each time."""

    def __init__(self, directory):
        self.directory, self.http, self.process = directory, "127.0.0.1:0", None

    def start(self, world):
        for name, text in world.items():
            (self.directory / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / name).write_text(text)
        flags = (
            f"--http {self.http} --tcp 127.0.0.1:0 --admin 127.0.0.1:0 --zelands 127.0.0.1:0 --log-format json".split()
        )
        command = [BINARY, "serve", self.directory, "--data", self.directory / "data", *flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE)
        events = map(json.loads, self.process.stderr)
        last = next(event for event in events if event["message"] in ("ready", "failed"))
        assert last["message"] == "ready", last
        self.http, self.tcp, self.admin, self.zelands = last["http"], last["tcp"], last["admin"], last["zelands"]
        Thread(target=self.process.stderr.read, daemon=True).start()

    def operate(self, *words):
        flags = ["--admin", self.admin, "--data", self.directory / "data"]
        return subprocess.check_output([BINARY, "admin", *words, *flags], text=True).strip()

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path)
    yield server
    server.kill()


@pytest.fixture
def visit():
    """Opens a page in a window of its own. The test fails if any page has thrown an error."""
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium"))

        def visit(address, **device):
            page = browser.new_context(**device).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.goto(f"http://{address}/")
            return page

        yield visit
    assert errors == []


@pytest.fixture
def join(server, visit):
    def join(name, class_id=None, **device):
        page = visit(server.http, **device)
        page.wait_for_selector("option", state="attached")
        if class_id:
            page.select_option("#class", class_id)
        page.fill("#name", name)
        page.keyboard.press("Enter")
        page.wait_for_selector("#self h2")
        return page

    return join
