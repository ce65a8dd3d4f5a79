"""Turns what `tmux capture-pane -e` prints into a PNG, by way of Chromium."""

import html
import os
import re
import subprocess
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 10
PALETTE = ["#4f5258", "#ff8080", "#8ce0a0", "#fce094", "#82b8ff", "#e8a8ff", "#8cf8f7", "#eef1f8"]


@dataclass(frozen=True)
class Pen:
    foreground: str
    background: str
    bold: bool = False
    italic: bool = False
    underline: bool = False
    reverse: bool = False
    underline_color: str = "currentColor"

    def css(self) -> str:
        colors = (self.background, self.foreground) if self.reverse else (self.foreground, self.background)
        style = f"color:{colors[0]};background:{colors[1]};"
        style += "font-weight:bold;" * self.bold + "font-style:italic;" * self.italic
        return style + f"text-decoration:underline {self.underline_color};" * self.underline


def change_pen(pen: Pen, plain: Pen, parameters: str) -> Pen:
    """Applies one SGR sequence. Colours are 24-bit, or those of the palette."""
    codes = [int(code or 0) for code in re.sub(r"\b4:\d", "4", parameters).replace("::", ";").split(";")]
    while codes:
        code = codes.pop(0)
        color = None
        if code in (38, 48, 58):
            count = 3 if codes.pop(0) == 2 else 1
            color, codes = "#" + bytes(codes[:count]).hex(), codes[count:]
        if code == 0:
            pen = plain
        elif 30 <= code <= 37 or 90 <= code <= 97:
            pen = replace(pen, foreground=PALETTE[code % 10])
        elif code in (38, 39):
            pen = replace(pen, foreground=color or plain.foreground)
        elif code in (48, 49):
            pen = replace(pen, background=color or plain.background)
        elif code in (58, 59):
            pen = replace(pen, underline_color=color or plain.underline_color)
        else:
            pen = replace(
                pen,
                bold=pen.bold or code == 1,
                italic=pen.italic or code == 3,
                underline=pen.underline or code == 4,
                reverse=pen.reverse or code == 7,
            )
    return pen


def to_html(screen: str, plain: Pen) -> str:
    pen, rows = plain, []
    for line in re.sub(r"\x1b\]8;.*?\x1b\\", "", screen).splitlines():
        cells = []
        for parameters, character in re.findall(r"\x1b\[([\d;:]*)m|(.)", line):
            if character:
                cells.append(f'<span style="{pen.css()}">{html.escape(character)}</span>')
            else:
                pen = change_pen(pen, plain, parameters)
        rows.append(f"<div>{''.join(cells)}</div>")
    return (
        f"<meta charset=utf-8><style>body{{margin:{MARGIN}px;background:{plain.background};"
        f"font:15px/{CELL_HEIGHT}px 'DejaVu Sans Mono',monospace;white-space:pre}}"
        f"div{{display:flex;height:{CELL_HEIGHT}px}}span{{flex:none;width:{CELL_WIDTH}px;text-underline-offset:3px}}"
        f"</style>{''.join(rows)}"
    )


def save_picture(screen: str, size: tuple[int, int], plain: Pen, chromium: Path, picture: Path) -> None:
    """`size` is in columns and rows; `plain` has the terminal's default colours."""
    with tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "screen.html")
        page.write_text(to_html(screen, plain), encoding="utf-8")
        flags = [
            "--headless",
            "--disable-gpu",
            "--disable-background-networking",
            "--hide-scrollbars",
            "--force-device-scale-factor=1.5",
            f"--user-data-dir={scratch}/profile",
            f"--window-size={size[0] * CELL_WIDTH + 2 * MARGIN},{size[1] * CELL_HEIGHT + 2 * MARGIN}",
            f"--screenshot={picture}",
        ]
        if os.geteuid() == 0:
            flags.append("--no-sandbox")
        subprocess.run([chromium, *flags, page.as_uri()], check=True, capture_output=True)
