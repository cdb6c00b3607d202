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


class Server:
    """Serves the world in a directory, on the same HTTP port each time."""

    def __init__(self, directory):
        self.directory, self.http, self.process = directory, "127.0.0.1:0", None

    def start(self):
        binary = os.environ.get("MARCHLAND", "target/release/marchland")
        flags = f"--http {self.http} --tcp 127.0.0.1:0 --admin 127.0.0.1:0 --log-format json".split()
        command = [binary, "serve", self.directory, "--data", self.directory / "data", *flags]
        self.process = subprocess.Popen(command, stderr=subprocess.PIPE)
        events = map(json.loads, self.process.stderr)
        last = next(event for event in events if event["message"] in ("ready", "failed"))
        assert last["message"] == "ready", last
        self.http = last["http"]
        Thread(target=self.process.stderr.read, daemon=True).start()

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
def join(server):
    """Logs in, in a window of its own. The test fails if any page has thrown an error."""
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium"))

        def join(name, **device):
            page = browser.new_context(**device).new_page()
            page.set_default_timeout(PATIENCE_MS)
            page.on("pageerror", lambda error: errors.append(error.stack))
            page.goto(f"http://{server.http}/")
            page.wait_for_selector("option", state="attached")
            page.fill("#name", name)
            page.keyboard.press("Enter")
            page.wait_for_selector("#self h2")
            return page

        yield join
    assert errors == []
