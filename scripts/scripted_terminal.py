"""A terminal in a project that holds examples/checkout.py, with scripted tools."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
TOOLS = ROOT / ".tools" / "bin"


def prepare_shop(scratch: Path, replies: dict[str, dict[str, object]]) -> None:
    """`replies` has each tool's reply for each step."""
    (scratch / "shop").mkdir()
    shutil.copy(ROOT / "examples" / "checkout.py", scratch / "shop")
    tools = {}
    for name, steps in replies.items():
        for step, reply in steps.items():
            (scratch / f"{name}-{step}.json").write_text(json.dumps(reply))
        tools[name] = {
            "type": "command",
            "command": ["sh", "-c", f'cat >/dev/null; cat "$HOME/{name}-$MOOT_STEP.json"'],
        }
    (scratch / "config.json").write_text(json.dumps({"tools": tools}))


@dataclass
class Terminal:
    scratch: Path
    environment: dict[str, str]

    def tmux(self, *arguments: str) -> str:
        command = [str(TOOLS / "tmux"), "-u", "-S", str(self.scratch / "tmux"), *arguments]
        return subprocess.check_output(command, cwd=self.scratch / "shop", env=self.environment, text=True)

    def type(self, *keys: str) -> None:
        self.tmux("send-keys", *keys)

    def wait_for(self, text: str) -> None:
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                raise SystemExit(f"The terminal never showed {text!r}:\n{screen}")
            time.sleep(0.1)

    def capture(self) -> str:
        return self.tmux("capture-pane", "-p", "-e", "-N")


@contextmanager
def terminal(
    scratch: Path, variables: dict[str, str], size: tuple[int, int], command: list[str]
) -> Iterator[Terminal]:
    """`size` is in columns and rows."""
    usual = {
        "PATH": os.defpath,
        "HOME": str(scratch),
        "LANG": "C.UTF-8",
        "MOOT_CONFIG": str(scratch / "config.json"),
    }
    opened = Terminal(scratch, usual | variables)
    opened.tmux("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), *command)
    try:
        yield opened
    finally:
        opened.tmux("kill-server")
