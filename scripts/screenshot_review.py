#!/usr/bin/env python3
"""Makes docs/images/review.png: a real review in a real terminal, with two scripted tools.

Usage: scripts/sandbox.sh scripts/screenshot_review.py MOOT_BINARY
Needs `scripts/install-tools.sh tmux chromium`.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path

from scripted_terminal import ROOT, TOOLS, prepare_shop, terminal
from terminal_picture import Pen, save_picture

COLUMNS, ROWS = 110, 120


def capture(scratch: Path, binary: Path) -> str:
    replies = json.loads((ROOT / "tests" / "guide" / "review.json").read_text())
    # Three findings fill a picture: one that stands with a fix, one without, and one that is withdrawn.
    del replies["codex"]["analyze"]["findings"][1], replies["claude"]["analyze"]["findings"][0]
    replies["codex"]["analyze"]["summary"] = "The coupon lookup is open to injection."
    replies["claude"]["analyze"]["summary"] = "The payment loop is not safe to repeat."
    del replies["codex"]["examine"]["verdicts"][0], replies["claude"]["examine"]["verdicts"][1]
    renumbered = json.dumps(replies).replace('"F4"', '"F2"').replace('"F5"', '"F3"')
    prepare_shop(scratch, json.loads(renumbered))
    subprocess.run(["git", "init", "--quiet", scratch / "shop"], check=True)
    shell = ["env", "PS1=$ ", "bash", "--norc"]
    with terminal(
        scratch, {"PATH": f"{binary.parent}{os.pathsep}{os.defpath}"}, (COLUMNS, ROWS), shell
    ) as screen:
        screen.wait_for("$")
        screen.type("moot review", "Enter")
        screen.wait_for(" calls ")
        return screen.capture()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        screen = capture(Path(scratch), parser.parse_args().binary.resolve()).rstrip()
    size = (COLUMNS, screen.count("\n") + 1)
    save_picture(
        screen, size, Pen("#e0e2ea", "#14161b"), TOOLS / "chromium", ROOT / "docs" / "images" / "review.png"
    )


if __name__ == "__main__":
    main()
