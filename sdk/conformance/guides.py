"""Reads the code in the guides, for the tests that run it."""

import re
import textwrap

from driver import SDK

# The server's address in every guide.
GUIDE_URL = "ws://127.0.0.1:8080/ws"


def code_blocks(page, language=r"\w+"):
    """The fenced blocks of a page in docs/ whose language matches a pattern. Those in lists are unindented."""
    text = (SDK.parent / "docs" / page).read_text(encoding="utf-8")
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.DOTALL | re.MULTILINE)
    return [textwrap.dedent(block) for block in blocks]
