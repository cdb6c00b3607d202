"""Writes the .meta file of each file and folder in the Unity package, or checks them.

Unity cannot write to a package from git, and ignores any asset in it that has no .meta file. A new file's GUID is
a hash of its path. Games refer to scripts by GUID, so move a .meta file with its asset, and it keeps its GUID.
"""

import argparse
import hashlib
import re
import sys
from pathlib import Path

SETTINGS = "  userData:\n  assetBundleName:\n  assetBundleVariant:\n"
SCRIPT = """\
MonoImporter:
  externalObjects: {}
  serializedVersion: 2
  defaultReferences: []
  executionOrder: 0
  icon: {instanceID: 0}
"""
WEBGL_PLUGIN = """\
PluginImporter:
  externalObjects: {}
  serializedVersion: 2
  iconMap: {}
  executionOrder: {}
  defineConstraints: []
  isPreloaded: 0
  isOverridable: 0
  isExplicitlyReferenced: 0
  validateReferences: 1
  platformData:
  - first:
      Any:
    second:
      enabled: 0
      settings: {}
  - first:
      WebGL: WebGL
    second:
      enabled: 1
      settings: {}
"""


def importer(asset: Path) -> str:
    def plain(name: str) -> str:
        return f"{name}:\n  externalObjects: {{}}\n"

    if asset.is_dir():
        return "folderAsset: yes\n" + plain("DefaultImporter")
    by_suffix = {
        ".cs": SCRIPT,
        ".jslib": WEBGL_PLUGIN,
        ".asmdef": plain("AssemblyDefinitionImporter"),
        ".json": plain("PackageManifestImporter"),
        ".md": plain("TextScriptImporter"),
    }
    return by_suffix.get(asset.suffix, plain("DefaultImporter"))


def expected_metas(package: Path) -> dict[Path, str]:
    metas: dict[Path, str] = {}
    owners: dict[str, Path] = {}
    for asset in sorted(package.rglob("*")):
        # Unity does not see a folder like Samples~ itself, but sees its contents once they are imported.
        if asset.suffix == ".meta" or asset.name.endswith("~"):
            continue
        meta = asset.with_name(f"{asset.name}.meta")
        kept = re.search(r"^guid: ([0-9a-f]{32})$", meta.read_text(), re.MULTILINE) if meta.exists() else None
        name = f"com.marchland.client/{asset.relative_to(package).as_posix()}"
        guid = kept[1] if kept else hashlib.sha256(name.encode()).hexdigest()[:32]
        if owners.setdefault(guid, meta) != meta:
            sys.exit(f"{meta} has the same GUID as {owners[guid]}; delete the newer one")
        metas[meta] = f"fileFormatVersion: 2\nguid: {guid}\n{importer(asset)}{SETTINGS}"
    return metas


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("package", nargs="?", type=Path, default=Path(__file__).resolve().parent / "unity")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a .meta file is wrong")
    arguments = parser.parse_args()
    expected = expected_metas(arguments.package)
    orphans = sorted(set(arguments.package.rglob("*.meta")) - expected.keys())
    stale = [meta for meta, text in expected.items() if not meta.exists() or meta.read_text() != text]
    if arguments.check and (orphans or stale):
        sys.exit(f"Missing, stale or left over: {', '.join(map(str, orphans + stale))}. Run `python {sys.argv[0]}`.")
    for meta in orphans:
        meta.unlink()
    for meta in stale:
        meta.write_text(expected[meta])


if __name__ == "__main__":
    main()
