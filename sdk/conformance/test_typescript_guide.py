"""docs/typescript.md, followed as written, and the types of the package that it installs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from driver import TIMEOUT_S
from guides import code_blocks
from playwright.sync_api import sync_playwright
from servers import url

ROOT = Path(__file__).resolve().parents[2]
PACKAGE, INSTALL, BOT, RUN_BOT, PAGE, PAGE_SCRIPT = code_blocks("typescript.md")
# Keeps where the latest frame drew each name.
RECORD_TEXTS = """
    const { reset, fillText } = CanvasRenderingContext2D.prototype;
    globalThis.drawn = {};
    Object.assign(CanvasRenderingContext2D.prototype, {
        reset() { drawn = {}; reset.call(this); },
        fillText(text, x, y) { drawn[text] = [x, y]; fillText.call(this, text, x, y); },
    });"""


def shell(script, directory, home):
    environment = os.environ | {"HOME": str(home), "npm_config_offline": "true"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=directory, env=environment, capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """An empty project with the package installed. Its parent is the home folder."""
    home = tmp_path_factory.mktemp("home")
    (home / "game").mkdir()
    shell(PACKAGE, ROOT, home)
    shell(INSTALL, home / "game", home)
    return home / "game"


def test_the_package_has_its_licences_and_no_tests(project):
    installed = {path.name for path in (project / "node_modules/marchland").iterdir()}
    assert installed == {"LICENSE-APACHE", "LICENSE-MIT", "README.md", "package.json", "src", "types"}


def test_the_bot_chats_runs_and_is_refused(project, demo):
    (project / "bot.ts").write_text(BOT.replace("127.0.0.1:8080", demo.http))
    lines = shell(f"timeout {TIMEOUT_S} bash -ec '{RUN_BOT}'", project, project.parent).splitlines()
    assert {"sees Ada", "Ada: Hello"} <= set(lines)
    assert lines[-2] == "arrived" and "target" in lines[-1]


def test_right_use_passes_the_type_checker_and_wrong_use_does_not(project):
    shutil.copy(ROOT / "sdk/typescript/test/usage.ts", project)
    strictest = "--strict --exactOptionalPropertyTypes --noUncheckedIndexedAccess --noEmit"
    shell(f"tsc {strictest} --module nodenext usage.ts", project, project.parent)
    shell(f"tsc {strictest} --module preserve --target es2022 usage.ts", project, project.parent)


@pytest.mark.parametrize("source", ["served", "bundled"])
def test_the_page_moves_its_player_and_keeps_its_guest(project, stopped_server, start_driver, source):
    web = stopped_server.world / "web"
    web.mkdir()
    (web / "index.html").write_text(PAGE)
    if source == "served":
        (web / "game.js").write_text(PAGE_SCRIPT)
    else:
        (project / "game.js").write_text(PAGE_SCRIPT.replace("./marchland/index.js", "marchland"))
        shell(f"esbuild game.js --bundle --minify --format=esm --outdir={web}", project, project.parent)
    server = stopped_server.start()
    watcher = start_driver("typescript")
    watcher.do("join", url("tcp", server.tcp), {"name": "Ada"})

    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM", "/usr/bin/chromium"))
        page = browser.new_page()
        page.set_default_timeout(TIMEOUT_S * 1000)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.add_init_script(RECORD_TEXTS)
        page.goto(f"http://{server.http}/")
        page.wait_for_function("() => drawn.Bob && drawn.Ada?.[0] === 320")
        page.keyboard.down("a")
        page.wait_for_function("() => drawn.Ada[0] > 320 + 16 * 3")
        page.keyboard.up("a")
        watcher.until(lambda view: view.entity("Bob")["position"][0] < view.entity("Ada")["position"][0] - 2.9)

        page.reload()
        page.wait_for_function("() => drawn.Bob && drawn.Ada?.[0] > 320 + 16 * 2.9")
    assert errors == []
