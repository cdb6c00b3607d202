"""Follows docs/csharp.md: installs each package as it says, and runs its code against a real server.

Unity cannot run in CI, so its package is compiled against a stand-in for Unity's API, and run on Mono.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from driver import SDK
from guides import GUIDE_URL, code_blocks
from servers import url

ROOT = SDK.parent
CSHARP = SDK / "csharp"
GUIDE_REPOSITORY = "https://example.com/marchland.git"
# This only turns a hang into a failure.
TIMEOUT_S = 600
PLATFORMS = {
    "desktop": "UNITY_5_3_OR_NEWER;UNITY_STANDALONE",
    "webgl": "UNITY_5_3_OR_NEWER;UNITY_WEBGL",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


# ---------------------------------------------------------------- plain .NET


class Workspace:
    """An empty folder beside the repository, with no package source and nothing cached."""

    def __init__(self, folder):
        self.folder = folder
        (folder / "marchland").symlink_to(ROOT)
        shutil.copy(CSHARP / "nuget.config", folder)
        self.environment = os.environ | {
            "NUGET_PACKAGES": str(folder / "cache"),
            "XDG_DATA_HOME": str(folder / "data"),
            "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
            # Without these, MSBuild and the compiler leave servers running.
            "MSBUILDDISABLENODEREUSE": "1",
            "UseSharedCompilation": "false",
        }

    def shell(self, script):
        return run("bash", "-e", "-c", script, cwd=self.folder, env=self.environment)

    def run_program(self, source):
        (self.folder / "bot/Program.cs").write_text(source)
        return self.shell("dotnet run --project bot").splitlines()


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    workspace = Workspace(tmp_path_factory.mktemp("dotnet"))
    [install] = code_blocks("csharp.md", "sh")
    workspace.shell(install)
    return workspace


def test_the_console_program_runs_to_the_gate_and_its_guest_comes_back(workspace, demo):
    _, program, _ = code_blocks("csharp.md", "csharp")
    lines = workspace.run_program(program.replace(GUIDE_URL, url("ws", demo.http)))
    assert "I see Ada" in lines
    assert [line for line in lines if not line.startswith("I see ")] == ["Join: ok", "GoTo: ok"]
    assert len(list((workspace.folder / "data/marchland/secrets").iterdir())) == 1
    assert "Join: ok" in workspace.shell("dotnet run --project bot --no-build").splitlines()


def test_the_custom_message_is_sent_and_read(workspace, server):
    _, program, fragment = code_blocks("csharp.md", "csharp")
    joining = program[: program.index("    var gate")].replace(GUIDE_URL, url("ws", server.http))
    lines = workspace.run_program(f"{joining}{fragment}\n}});")
    assert [line for line in lines if not line.startswith("I see ")] == ["Join: ok", "echo: 2", "SendCustom: ok"]


@pytest.mark.parametrize("library", ["csharp", "csharp_mono"])
def test_the_certificate_that_signed_the_servers_can_be_trusted(stopped_server, start_driver, library, tmp_path):
    def issue(name, subject, *flags):
        files = ["-out", f"{name}.pem", "-keyout", f"{name}.key"]
        run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", subject, *files, *flags, cwd=tmp_path)
        return {"name": "Ada", "certificate": (tmp_path / f"{name}.pem").read_text()}

    # The two roots differ only in their keys, so only the signature tells them apart.
    same_id = ["-set_serial", "1", "-addext", "subjectKeyIdentifier=0102030405"]
    root, other_root = issue("root", "/CN=Root", *same_id), issue("other", "/CN=Root", *same_id)
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    issue("server", "/CN=Server", "-CA", "root.pem", "-CAkey", "root.key", *extensions)
    server = stopped_server.start("--tls-cert", tmp_path / "server.pem", "--tls-key", tmp_path / "server.key")

    ada = start_driver(library)
    address = url("tls", server.tcp)
    assert ada.call("join", address, other_root)["detail"].endswith("is not trusted")
    assert ada.call("join", address.replace("127.0.0.1", "localhost"), root)["detail"].endswith("not for localhost")
    ada.do("join", address, root | {"certificate": other_root["certificate"] + root["certificate"]})


# ---------------------------------------------------------------- Unity


@pytest.fixture(scope="module")
def unity_package(tmp_path_factory):
    """Resolves the guide's line of the manifest as Unity does: clones the URL, and takes the folder at `path`."""
    folder = tmp_path_factory.mktemp("unity")
    repository = folder / "marchland.git"
    shutil.copytree(CSHARP, repository / "sdk/csharp")
    shutil.copy(ROOT / ".gitignore", repository)
    run("git", "init", repository)
    run("git", "add", ".", cwd=repository)
    run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-m", "Test", cwd=repository)

    [line] = code_blocks("csharp.md", "json")
    [(name, address)] = json.loads(f"{{{line}}}").items()
    assert address.startswith(f"{GUIDE_REPOSITORY}?")
    [path] = parse_qs(urlsplit(address).query)["path"]
    run("git", "clone", repository.as_uri(), folder / "clone")
    # Unity keeps nothing of the repository but that folder.
    return Path(shutil.move(folder / "clone" / path.lstrip("/"), folder / name))


def assets(package, pattern):
    """The files that Unity imports, which leaves out folders that end in a tilde."""
    return [file for file in package.rglob(pattern) if "~/" not in file.relative_to(package).as_posix()]


def compile_assembly(output, sources, references, defines):
    version, sdks = run("dotnet", "--list-sdks").splitlines()[-1].split(" ", 1)
    sdks = Path(sdks.strip("[]"))
    [standard] = sdks.parent.glob("packs/NETStandard.Library.Ref/*/ref/netstandard2.1/netstandard.dll")
    target = "exe" if output.suffix == ".exe" else "library"
    flags = ["-nologo", "-noconfig", "-nostdlib", "-langversion:9.0", "-warnaserror", f"-target:{target}"]
    flags += [f"-define:{defines}", f"-out:{output}", *(f"-reference:{it}" for it in [standard, *references])]
    run("dotnet", sdks / version / "Roslyn/bincore/csc.dll", *flags, *sources)


def compile_project(package, folder, defines):
    """Compiles each assembly definition with only what it references, and then the sample and the guide's script."""
    engine = folder / "UnityEngine.dll"
    (folder / "Friend.cs").write_text('[assembly: System.Runtime.CompilerServices.InternalsVisibleTo("Game")]')
    compile_assembly(engine, [CSHARP / "unity-tests/UnityEngine.cs", folder / "Friend.cs"], [], defines)

    definitions = {path.parent: json.loads(path.read_text()) for path in assets(package, "*.asmdef")}
    assert all(definitions.keys() & set(source.parents) for source in assets(package, "*.cs"))
    for root, definition in sorted(definitions.items(), key=lambda item: len(item[1].get("references", []))):
        references = [folder / f"{name}.dll" for name in definition.get("references", [])]
        references += [] if definition.get("noEngineReferences") else [engine]
        compile_assembly(folder / f"{definition['name']}.dll", root.rglob("*.cs"), references, defines)

    (folder / "Game.cs").write_text(code_blocks("csharp.md", "csharp")[0])
    scripts = [folder / "Game.cs", *package.glob("Samples~/*/*.cs"), CSHARP / "unity-tests/PlayMode.cs"]
    compile_assembly(folder / "Game.exe", scripts, list(folder.glob("*.dll")), defines)
    return folder / "Game.exe"


@pytest.fixture(scope="module")
def unity_game(unity_package, tmp_path_factory):
    return compile_project(unity_package, tmp_path_factory.mktemp("desktop"), PLATFORMS["desktop"])


def test_the_unity_package_from_git_is_whole(unity_package):
    manifest = json.loads((unity_package / "package.json").read_text())
    assert (manifest["name"], manifest["unity"]) == (unity_package.name, "2021.3")
    assert re.fullmatch(r"\d+\.\d+\.\d+-preview\.\d+", manifest["version"])
    [sample] = manifest["samples"]
    assert list((unity_package / sample["path"]).glob("*.cs"))
    run(sys.executable, CSHARP / "metas.py", "--check", unity_package)


def test_the_tarball_has_the_same_files_and_the_nuget_packages_version(workspace, unity_package):
    [tarball] = (workspace.folder / "packages").glob("*.tgz")
    [nuget] = (workspace.folder / "packages").glob("*.nupkg")
    with tarfile.open(tarball) as archive:
        names = {member.name for member in archive if member.isfile()}
    assert names == {f"package/{it.relative_to(unity_package)}" for it in unity_package.rglob("*") if it.is_file()}
    assert {"package/LICENSE-MIT", "package/LICENSE-APACHE"} <= names
    assert tarball.name.startswith(f"com.marchland.client-{nuget.stem.removeprefix('Marchland.Client.')}-")


@pytest.mark.parametrize("script", ["Game", "Marchland.Samples.Quickstart"])
def test_a_unity_script_moves_its_spawned_player(unity_game, server, script):
    seen = json.loads(run("mono", unity_game, script, url("ws", server.http), "rat"))
    assert seen["first_frame_m"] > 0 and seen["yaw"] == 90
    assert seen["drawn_m"] == seen["server_m"] == pytest.approx(20 * 0.016 * 5, abs=0.02)
    assert len(seen["prefabs"]) == seen["entities"] == 3
    fallback = "Fallback" if script == "Game" else "Capsule"
    assert sorted(prefab for _, prefab in seen["prefabs"]) == [fallback, fallback, "rat"]
    assert seen["saved_secrets"] == 1
    assert (seen["prefabs_after_destroy"], seen["state_after_destroy"]) == ([], "Disconnected")
    if script == "Game":
        assert seen["log"] == ["Join: ok"]
    else:
        assert seen["labels"] == ["Playing", "Ada: Hello from Unity"]


def test_a_webgl_build_compiles_with_no_threads_or_sockets(unity_package, tmp_path):
    compile_project(unity_package, tmp_path, PLATFORMS["webgl"])
    # An assembly holds the name of each type that it uses, between zero bytes.
    names = set((tmp_path / "Marchland.dll").read_bytes().split(b"\0"))
    assert b"System.Threading.Tasks" in names
    assert not names & {b"System.Net.Sockets", b"Thread", b"ThreadPool", b"Timer"}


def test_the_webgl_bridge_plays_and_has_the_functions_that_its_transport_imports(unity_package, demo):
    [plugin] = assets(unity_package, "*.jslib")
    exported = json.loads(run("node", CSHARP / "unity-tests/jslib.mjs", plugin, url("ws", demo.http)))
    imports = re.findall(r"extern \w+ (\w+)\((.*)\)", (unity_package / "Engine/WebGLTransport.cs").read_text())
    assert exported == [[name, len(parameters.split(","))] for name, parameters in imports]
