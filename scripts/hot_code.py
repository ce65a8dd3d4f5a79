#!/usr/bin/env python3
"""Prints link/hot-code.ld: the functions that a small call and an idle server run.

Usage: scripts/sandbox.sh python3 scripts/hot_code.py BINARY >link/hot-code.ld

BINARY is a release build with its symbols. It needs valgrind. See docs/performance.md.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

REPLY = {
    "summary": "One fault.",
    "findings": [{"title": "Slow", "severity": "high", "file": "a.py", "quote": "sum"}],
}
# These run in processes that valgrind cannot follow.
HELPERS = [
    "_ZN4moot7process5guard*",
    "_ZN4moot5stage7overlay*",
    "_ZN3std3sys7process*",
    "_ZN6rustix*",
    "_ZN5tokio7process*",
]
# A pattern takes in every instance of a generic function, and most of them may never run.
MOST_COLD_BYTES = 32_000


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(b'data: {"choices": [{"delta": {"content": "Yes."}, "finish_reason": "stop"}]}\n\n')


def profiled(binary: str, folder: Path, *arguments: str) -> list[str]:
    flags = ["--quiet", "--tool=callgrind", "--demangle=no", f"--callgrind-out-file={folder}/profile.%p"]
    return ["valgrind", *flags, binary, *arguments]


def idle_server(command: list[str], project: Path) -> None:
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        capabilities: dict[str, Any] = {"experimental": {"moot": {}}}
        document = {
            "uri": (project / "a.py").as_uri(),
            "languageId": "python",
            "version": 1,
            "text": "sum(a)\n",
        }
        folders = [{"uri": project.as_uri(), "name": "project"}]
        messages: list[dict[str, Any]] = [
            {
                "id": 1,
                "method": "initialize",
                "params": {"capabilities": capabilities, "workspaceFolders": folders},
            },
            {"method": "initialized", "params": {}},
            {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        ]
        for message in messages:
            body = json.dumps({"jsonrpc": "2.0", **message}).encode()
            server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        server.stdin.flush()
        while header := server.stdout.readline():
            server.stdout.readline()
            if b"publishDiagnostics" in server.stdout.read(int(header.split()[1])):
                break
        server.communicate()


def profile(binary: str, folder: Path) -> None:
    project, config = folder / "project", folder / "config.json"
    (project / "src").mkdir(parents=True)
    os.chdir(project)
    for name, text in {"a.py": "sum(a)\n", "src/b.py": "total = 1\n", ".gitignore": "build/\n"}.items():
        (project / name).write_text(text)
    git = "git init -q && git add . && git -c user.name=a -c user.email=a@example.invalid commit -qm a"
    subprocess.run(git, shell=True, check=True)
    os.environ["MOOT_CONFIG"] = str(config)
    server = HTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # Under valgrind moot cannot start its guard.
    # So a command shows the way to a tool, and an endpoint the way back.
    tools = {
        "ann": {"type": "command", "command": ["echo", json.dumps(REPLY)]},
        "bob": {"type": "api-endpoint", "baseUrl": f"http://127.0.0.1:{server.server_port}"},
    }
    config.write_text(json.dumps({"tools": tools, "isolation": "copy"}))
    subprocess.run([binary, "analyze", "Is it right?", "--tools", "ann"], check=True, capture_output=True)
    subprocess.run(
        profiled(binary, folder, "cli", "-p", "Is the total right?"), check=True, capture_output=True
    )
    idle_server(profiled(binary, folder, "lsp"), project)


def pattern_of(symbol: str) -> str:
    """What is cut off here is a hash, which differs from one build to the next."""
    name = re.sub(r"17h[0-9a-f]{16}E.*|\.\d+$", "*", symbol)
    return re.sub(r"Cs[0-9A-Za-z]{1,11}_", "Cs*_", name)


def main() -> None:
    binary = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as name:
        profile(binary, Path(name))
        profiles = "".join(file.read_text() for file in Path(name).glob("profile.*"))
    ran = set(re.findall(r"^c?fn=\(\d+\) ([^'\n]+)", profiles, re.MULTILINE))
    listing = subprocess.run(
        ["nm", "--print-size", binary], check=True, capture_output=True, text=True
    ).stdout
    hot, cold_bytes = set(HELPERS), Counter[str]()
    for size, symbol in re.findall(r"^\w+ (\w+) [tT] (\S+)$", listing, re.MULTILINE):
        if symbol in ran:
            hot.add(pattern_of(symbol))
        else:
            cold_bytes[pattern_of(symbol)] += int(size, 16)
    print("/* Made by scripts/hot_code.py. */\nSECTIONS { .text.hot : { *(\n.text.unlikely.*")
    print("\n".join(f".text.{pattern}" for pattern in sorted(hot) if cold_bytes[pattern] <= MOST_COLD_BYTES))
    print(") } } INSERT BEFORE .text;")


if __name__ == "__main__":
    main()
