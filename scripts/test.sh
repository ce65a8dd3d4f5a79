#!/usr/bin/env bash
# Usage: scripts/test.sh [SUITE...] [-- CARGO_TEST_ARG...]
#
# Runs the suites, or all of them, after installing what they need into .tools/.
#
#   format    rustfmt, ruff
#   rust      clippy
#   platforms clippy on the code for macOS and Windows
#   scripts   shellcheck, ruff, mypy, actionlint
#   lua       stylua, selene, lua-language-server
#   ts        prettier, tsc, eslint
#   quick     what plain `cargo test` runs
#   real      the tests with real agent CLIs, editors, terminals and a real model
#   vscode    the packaged extension in VS Code
#   windows   the Windows build, under Wine
#   install   `cargo install` from a package archive, and a challenge by that binary
#
# `lint` means rust, platforms, scripts, lua and ts. Arguments after -- go to `cargo test`:
#
#   scripts/test.sh real -- --test local_model
#
# A suite or a test that cannot run here is skipped, and the summary says so. Under CI=true that is a failure.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"

suite_format() {
    scripts/install-tools.sh linters
    cargo fmt --all --check
    "$tools/bin/ruff" format --check --quiet
}

suite_rust() {
    cargo clippy --locked --workspace --all-targets --test windows --quiet -- -D warnings
}

suite_platforms() {
    scripts/install-tools.sh cross
    local target ring
    ring=ring_core_$(cargo pkgid ring | sed 's/.*@//; s/\./_/g')_
    # Nothing is linked, so SQLite and ring are told to leave their C code unbuilt. The grammars cannot be told.
    local no_compiler=$root/scripts/lib/no-compiler.sh
    export TARGET_CC=$no_compiler TARGET_AR=$no_compiler SDKROOT=/
    export PATH=$tools/envs/cross/bin:$PATH LIBSQLITE3_SYS_USE_PKG_CONFIG=1 SQLITE3_LIB_DIR=$root/target
    for target in aarch64-apple-darwin x86_64-pc-windows-msvc; do
        cargo-clippy clippy --locked --quiet --target "$target" --target-dir target/platforms \
            --config "target.$target.$ring.rustc-cfg=[]" -- -D warnings
    done
}

suite_scripts() {
    scripts/install-tools.sh linters converter
    find scripts .ci -type f \( -name '*.sh' -o -name run \) -exec "$tools/bin/shellcheck" --external-sources {} +
    "$tools/bin/ruff" check --quiet
    "$tools/bin/mypy" --python-executable "$tools/envs/converter/bin/python"
    "$tools/bin/actionlint" -shellcheck "$tools/bin/shellcheck" -pyflakes '' .github/workflows/*.yml
}

suite_lua() {
    scripts/install-tools.sh linters nvim
    scripts/lint-lua.sh
}

suite_ts() {
    install_extension_dependencies
    extension_npm run check
}

suite_quick() {
    # These tests start no agent CLI and build their own environment, so they can do without the sandbox.
    if scripts/sandbox.sh true 2>/dev/null; then use_sandbox_for_cargo; fi
    cargo test --locked --no-fail-fast --quiet ${cargo_args+"${cargo_args[@]}"}
}

suite_real() {
    scripts/sandbox.sh true
    scripts/install-tools.sh agents nvim helix emacs tmux packagers ripgrep pre-commit gitea github sarif llama test-model
    use_sandbox_for_cargo
    # One wait can span four calls to a real model, on a machine that is busy.
    export MOOT_TEST_DEADLINE=${MOOT_TEST_DEADLINE:-240}
    cargo test --locked --no-fail-fast ${cargo_args+"${cargo_args[@]}"} -- --ignored
}

suite_vscode() {
    scripts/sandbox.sh true
    scripts/install-tools.sh chromium code-server
    install_extension_dependencies
    MOOT_BINARY=$(build_moot)
    export MOOT_BINARY
    extension_npm run package
    extension_npm test
}

suite_windows() {
    scripts/sandbox.sh true
    scripts/install-tools.sh windows agents
    # No registry has the standard library for this target, so it is compiled too.
    PATH=$tools/envs/cross/bin:$PATH RUSTC_BOOTSTRAP=1 cargo build --locked --quiet -Zbuild-std \
        --target x86_64-pc-windows-gnu --target-dir target/windows --bin moot
    use_sandbox_for_cargo scripts/wine.sh
    cargo test --locked --test windows ${cargo_args+"${cargo_args[@]}"}
}

suite_install() {
    scripts/check-install.sh package
}

extension_npm() {
    PATH=$tools/bin:$PATH npm --prefix editors/vscode --loglevel=warn "$@"
}

install_extension_dependencies() {
    local installed=editors/vscode/node_modules/.installed-lock.json
    scripts/install-tools.sh node
    if ! cmp -s editors/vscode/package-lock.json "$installed"; then
        extension_npm ci --no-audit --no-fund
        cp editors/vscode/package-lock.json "$installed"
    fi
}

run_suite() {
    local start=$SECONDS code result
    printf '\n=== %s\n' "$1"
    # In an `if` or before `||`, bash would carry on after a failed command inside the suite.
    set +e
    (
        set -e
        "suite_$1"
    )
    code=$?
    set -e
    case $code in
    0) result=ok ;;
    130) exit 130 ;;
    "$SKIPPED") result=SKIPPED ;;
    *) result=FAILED ;;
    esac
    if [ "$result" = SKIPPED ] && [ "${CI-}" = true ]; then result="FAILED (may not be skipped in CI)"; fi
    case $result in FAILED*) status=1 ;; esac
    summary+=("$(printf '%-9s %4d s  %s' "$1" $((SECONDS - start)) "$result")")
}

suites=()
while [ $# -gt 0 ]; do
    case $1 in
    -h | --help) usage ;;
    --)
        shift
        cargo_args=("$@")
        break
        ;;
    lint) suites+=(rust platforms scripts lua ts) ;;
    *)
        has "suite_$1" || die "there is no suite \"$1\". See scripts/test.sh --help."
        suites+=("$1")
        ;;
    esac
    shift
done
if [ ${#suites[@]} = 0 ]; then suites=(format rust platforms scripts lua ts quick real vscode windows install); fi

require_cargo
cd "$root"
status=0
summary=()
MOOT_TEST_SKIPS=$(mktemp)
export MOOT_TEST_SKIPS
trap 'rm -f "$MOOT_TEST_SKIPS"' EXIT
for suite in "${suites[@]}"; do run_suite "$suite"; done
printf '\n=== summary\n'
printf '%s\n' "${summary[@]}"
sort -u "$MOOT_TEST_SKIPS"
[ "$status" = 0 ]
