# shellcheck shell=bash
# How things get into .tools: locks, stamps, conda environments and launchers. Needs common.sh.
: "${tools:?}"

# lock NAME: held until the calling (sub)shell exits. A symlink, because macOS has no flock(1).
lock() {
    local owner
    held_lock=$tools/locks/$1
    mkdir -p "$tools/locks"
    until ln -s $$ "$held_lock" 2>/dev/null; do
        if owner=$(readlink "$held_lock") && ! kill -0 "$owner" 2>/dev/null; then
            rm -f "$held_lock"
        else
            sleep 1
        fi
    done
    trap 'rm -f "$held_lock"' EXIT
}

# once NAME COMMAND...: runs COMMAND unless that very command has already succeeded in this place.
once() (
    local name=$1 stamp=$tools/stamps/$1
    shift
    lock "$name"
    if [ -f "$stamp" ] && [ "$(cat "$stamp")" = "$tools $*" ]; then return; fi
    say "Installing $name into $tools"
    rm -f "$stamp"
    "$@"
    mkdir -p "$tools/stamps"
    printf '%s\n' "$tools $*" >"$stamp"
)

# conda_env NAME SPEC...: conda-forge's packages in .tools/envs/NAME.
conda_env() {
    once "$1" create_conda_env "$@"
}

create_conda_env() {
    local prefix=$tools/envs/$1 conda log
    shift
    conda=$(command -v micromamba || command -v mamba || command -v conda) || {
        once micromamba fetch_micromamba
        conda=$tools/micromamba
    }
    rm -rf "$prefix"
    # Not --quiet, with which micromamba also keeps the reason for a failure to itself.
    log=$(MAMBA_ROOT_PREFIX=$tools/conda "$conda" create --yes --prefix "$prefix" \
        --override-channels --channel conda-forge "$@" 2>&1) ||
        die "could not install $* from conda-forge:"$'\n'"$(printf '%s\n' "$log" | tail -n 20)"
}

fetch_micromamba() {
    local platform
    case $(uname -sm) in
    "Linux x86_64") platform=linux-64 ;;
    "Linux aarch64") platform=linux-aarch64 ;;
    "Darwin x86_64") platform=osx-64 ;;
    "Darwin arm64") platform=osx-arm64 ;;
    *) skip "micromamba has no build for $(uname -sm)." ;;
    esac
    download "https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform" \
        "$tools/micromamba" || die "could not download micromamba. Put micromamba, mamba or conda on PATH."
    chmod +x "$tools/micromamba"
}

# launcher PATH PROGRAM [ARG...]: .tools/PATH starts PROGRAM, even from an empty environment.
launcher() {
    local file=$tools/$1 script=$'#!/bin/sh\nexec' word
    shift
    [ -x "$1" ] || die "$1 is missing. Delete $tools/stamps and run scripts/install-tools.sh again."
    for word in "$@"; do script="$script $(shell_word "$word")"; done
    mkdir -p "$(dirname "$file")"
    printf '%s "$@"\n' "$script" >"$file.$$"
    chmod +x "$file.$$"
    mv "$file.$$" "$file"
}

# conda_program ENV PROGRAM...: a launcher in .tools/bin for each of the environment's programs.
conda_program() {
    local env=$1 program
    shift
    for program in "$@"; do launcher "bin/$program" "$tools/envs/$env/bin/$program"; done
}

debian_packages() {
    if [ "$(id -u)" != 0 ] || ! has apt-get; then
        skip "install these with your system's package manager, under Debian's names: $*"
    fi
    say "Installing Debian's $*"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
}
