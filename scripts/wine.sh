#!/usr/bin/env bash
# Usage: scripts/sandbox.sh scripts/wine.sh COMMAND [ARG...]
#
# Runs COMMAND with a new Wine prefix in HOME, which has git and Node for Windows on its PATH.
# MOOT_TEST_BINARY then starts the Windows build that `scripts/test.sh windows` made.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

case ${1-} in "" | -h | --help) usage ;; esac

export WINEPREFIX=$HOME/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
mkdir "$WINEPREFIX"
trap 'wineserver --kill; wineserver --wait' EXIT
# Wine's own services must not hold a test's pipes open.
{
    wineserver --persistent
    wine64 wineboot --init
    wine64 winecfg -v win10
    mkdir -p "$WINEPREFIX/drive_c/Ann Lee/Temp"
    for name in TMP TEMP; do wine64 reg add 'HKCU\Environment' /f /v $name /d 'C:\Ann Lee\Temp'; done
} </dev/null >/dev/null 2>&1

programs="$WINEPREFIX/drive_c/Program Files/moot"
mkdir -p "$programs"
ln -s "$root/target/windows/x86_64-pc-windows-gnu/debug/moot.exe" "$tools/windows/bin/git.exe" \
    "$tools/envs/windows-node/node.exe" "$programs"
cp "$tools/windows/bin/bcryptprimitives.dll" "$WINEPREFIX/drive_c/windows/system32"

export MOOT_TEST_BINARY=$HOME/moot
cat >"$MOOT_TEST_BINARY" <<SCRIPT
#!/bin/sh
# Debian's Wine looks for its server under TMPDIR, which each test sets anew.
export TMPDIR=$(shell_word "${TMPDIR:-/tmp}")
export WINEPREFIX=$(shell_word "$WINEPREFIX") WINEDEBUG=-all WINEPATH="\${WINEPATH:+\$WINEPATH;}C:\\\\Program Files\\\\moot"
exec $(shell_word "$tools/bin/wine64") 'C:\\Program Files\\moot\\moot.exe' "\$@"
SCRIPT
chmod +x "$MOOT_TEST_BINARY"
"$@"
