"""Rewrites the generated files, or checks that they are current."""

import argparse
import importlib
import sys
from pathlib import Path

from .schema import Schema

SDK = Path(__file__).resolve().parent.parent
LIBRARIES = ["csharp", "godot", "typescript"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m generate", description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help=f"of {', '.join(LIBRARIES)} [default: all]")
    parser.add_argument("--check", action="store_true", help="change nothing, and fail if a file is stale")
    arguments = parser.parse_args()
    schema = Schema(SDK.parent / "proto" / "native.proto")
    for library in arguments.libraries or LIBRARIES:
        # Each library's module gives the text of its files, by their paths in the library's folder.
        files: dict[str, str] = importlib.import_module(f".{library}", __package__).generate(schema)
        for name, text in files.items():
            path = SDK / library / name
            if not arguments.check:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, encoding="utf-8")
            elif not path.exists() or path.read_text(encoding="utf-8") != text:
                sys.exit(f"{path} is stale; rewrite it with `python -m generate` in {SDK}")


main()
