# shellcheck shell=bash
# Shared by the scripts. All of it runs on bash 3.2, which macOS still ships.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
mkdir -p "$root/.tools/"
# Installed programs record their own location, so it must not depend on a symlink that may go away.
# shellcheck disable=SC2034
tools=$(cd "$root/.tools" && pwd -P)

# The exit code of something that cannot run on this platform, as in Automake.
readonly SKIPPED=77

say() {
    printf '%s\n' "$*" >&2
}

die() {
    say "error: $*"
    exit 1
}

skip() {
    say "SKIPPED: $*"
    exit "$SKIPPED"
}

# Prints the comment at the top of the running script, and ends it.
usage() {
    exec sed -n '2,/^[^#]/s/^# \{0,1\}//p' "$0"
}

has() {
    command -v "$1" >/dev/null 2>&1
}

require_cargo() {
    has cargo || die "cargo is not on PATH. Install Rust from https://rustup.rs and run this again."
}

# use_sandbox_for_cargo [WRAPPER]: WRAPPER starts each test inside the sandbox.
# shellcheck disable=SC2120
use_sandbox_for_cargo() {
    local host
    host=$(rustc --print host-tuple | tr 'a-z.-' 'A-Z__')
    # Relative, because cargo splits this value at spaces.
    export "CARGO_TARGET_${host}_RUNNER=scripts/sandbox.sh${1+ $1}"
}

# download URL FILE: FILE appears whole or not at all.
download() {
    mkdir -p "$(dirname "$2")"
    local progress=--silent
    if [ -t 2 ]; then progress=--progress-bar; fi
    curl --fail --location --show-error --retry 2 --connect-timeout 20 "$progress" --output "$2.part" "$1" &&
        mv "$2.part" "$2"
}

hugging_face_url() {
    printf '%s/%s/resolve/main/%s\n' "${HF_ENDPOINT:-https://huggingface.co}" "$1" "$2"
}

# Prints its argument as one word of a POSIX shell.
shell_word() {
    printf "'%s'" "$(printf '%s' "$1" | sed "s/'/'\\\\''/g")"
}

# Builds moot with the dev profile, which compiles far sooner than release, and prints the binary's path.
build_moot() {
    (cd "$root" && cargo build --locked --bin moot --message-format json-render-diagnostics) |
        sed -n 's/.*"executable":"\([^"]*\)".*/\1/p'
}
