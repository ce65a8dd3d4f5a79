#!/usr/bin/env python3
"""Makes docs/images/neovim.png: real Neovim and the real server, with two scripted tools.

Usage: scripts/sandbox.sh scripts/screenshot_neovim.py MOOT_BINARY [--light] [--output FILE]
Needs `scripts/install-tools.sh nvim tmux chromium`.
"""

import argparse
import tempfile
from pathlib import Path

from scripted_terminal import ROOT, TOOLS, prepare_shop, terminal
from terminal_picture import Pen, save_picture

COLUMNS, ROWS = 168, 32


def finding(severity: str, title: str, detail: str, quote: str, fix: str) -> dict[str, str]:
    claim = {"severity": severity, "title": title, "detail": detail, "confidence": "high"}
    return claim | {"file": "checkout.py", "quote": quote, "fix": fix}


REPLIES: dict[str, object] = {
    "analyze": {
        "summary": "The coupon lookup is open to injection, and its expiry test is the wrong way round.",
        "findings": [
            finding(
                "critical",
                "SQL injection by coupon",
                "The code `' OR '1'='1` matches any coupon.",
                "f\"SELECT percent, expires FROM coupons WHERE code = '{code}'\"",
                '"SELECT percent, expires FROM coupons WHERE code = ?", (code,)',
            ),
            finding(
                "high",
                "Expiry test is inverted",
                "A coupon that expires tomorrow returns 0.",
                "date.fromisoformat(row[1]) > date.today()",
                "date.fromisoformat(row[1]) < date.today()",
            ),
        ],
    },
    "challenge": {
        "summary": "Both hold. The analysis missed the payment loop.",
        "verdicts": [
            {"id": "F1", "verdict": "uphold", "reason": "`coupon` comes straight from the customer."},
            {"id": "F2", "verdict": "uphold", "reason": "The docstring says the opposite."},
        ],
        "findings": [
            finding(
                "critical",
                "A timeout can charge the card twice",
                "A charge that times out may have gone through, and the retry has no idempotency key.",
                "gateway.charge(card, amount)",
                "",
            )
        ],
    },
}

INIT = """
vim.opt.runtimepath:prepend(vim.env.MOOT_REPOSITORY)
vim.o.termguicolors, vim.o.number, vim.o.wrap, vim.o.signcolumn = true, true, false, "yes"
vim.o.background, vim.o.laststatus, vim.o.winborder = vim.env.MOOT_BACKGROUND, 3, "rounded"
vim.diagnostic.config({ virtual_lines = true, severity_sort = true })
require("moot").setup({ binary = vim.env.MOOT_BINARY })
"""


def capture(scratch: Path, binary: Path, background: str) -> str:
    environment = {"MOOT_REPOSITORY": str(ROOT), "MOOT_BINARY": str(binary), "MOOT_BACKGROUND": background}
    neovim = [str(TOOLS / "nvim"), "--clean", "-n", "-u", str(scratch / "init.lua"), "checkout.py"]
    with terminal(scratch, environment, (COLUMNS, ROWS), neovim) as screen:
        screen.wait_for("import sqlite3")
        screen.type(":27,53Moot challenge", "Enter")
        screen.wait_for("moot: 3 findings")
        screen.type(":vertical resize 114", "Enter", ":echo", "Enter", "27Gzt", "29G")
        screen.wait_for("29,")
        return screen.capture()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--light", action="store_true")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "images" / "neovim.png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        prepare_shop(Path(scratch), {"codex": REPLIES, "claude": REPLIES})
        Path(scratch, "init.lua").write_text(INIT)
        screen = capture(Path(scratch), options.binary.resolve(), "light" if options.light else "dark")
    plain = Pen("#14161b", "#e0e2ea") if options.light else Pen("#e0e2ea", "#14161b")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    save_picture(screen, (COLUMNS, ROWS), plain, TOOLS / "chromium", options.output.resolve())


if __name__ == "__main__":
    main()
