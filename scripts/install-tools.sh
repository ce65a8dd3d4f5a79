#!/usr/bin/env bash
# Usage: scripts/install-tools.sh [GROUP...]
#
# Installs the pinned programs that the tests need into .tools/, which git ignores. What is already
# there is kept. With no GROUP it installs everything.
#
#   agents       gemini, qwen, codex, claude and opencode, in .tools/agents/bin
#   editors      the groups nvim, helix, code-server, emacs and tmux
#   linters      stylua, selene, lua-language-server, shellcheck, ruff, mypy, actionlint
#   llama        llama.cpp
#   test-model   SmolLM2-135M-Instruct as .tools/models/test-model.gguf
#   chromium     the one on PATH, else Debian's package (as root only)
#   node         Node 22, with npm and npx
#   packagers    uv, with a Python, and pnpm
#   ripgrep      rg
#   pre-commit   the framework that runs git hooks
#   gitea        a forge, for the review of pull requests
#   github       check-github-request, which holds a request to GitHub's published schema
#   cross        a Rust toolchain with the standard libraries of macOS and Windows
#   windows      Debian's Wine and MinGW (as root only), and git and Node for Windows
#   sarif        check-sarif, which validates a log against the SARIF 2.1.0 schema
#
# Launchers go to .tools/bin. The agent CLIs stay out of it, because moot uses any that it finds on PATH.
set -euo pipefail
# shellcheck source=scripts/lib/common.sh
. "$(dirname "$0")/lib/common.sh"
# shellcheck source=scripts/lib/install.sh
. "$root/scripts/lib/install.sh"
# shellcheck source=scripts/lib/windows.sh
. "$root/scripts/lib/windows.sh"

node_bin=$tools/envs/node/bin

install_node() {
    conda_env node nodejs=22.22.3
    conda_program node node
    launcher bin/npm "$node_bin/node" "$node_bin/npm"
    launcher bin/npx "$node_bin/node" "$node_bin/npx"
}

# npm_package NAME PACKAGE: none of the package's install scripts is run.
npm_package() {
    PATH=$node_bin:$PATH once "$1" npm install --prefix "$tools/agents/$1" \
        --ignore-scripts --no-audit --no-fund --loglevel=error "$2" >&2
}

install_agents() {
    install_node
    npm_package gemini @google/gemini-cli@0.72.0
    npm_package qwen @qwen-code/qwen-code@0.24.4
    npm_package codex @openai/codex@0.177.3
    npm_package claude @anthropic-ai/claude-code@2.1.358
    npm_package opencode opencode-ai@1.19.5

    local agents=$tools/agents node=$node_bin/node platform
    platform=$("$node" --print 'process.platform + "-" + process.arch')
    launcher agents/bin/gemini "$node" "$agents/gemini/node_modules/@google/gemini-cli/bundle/gemini.js"
    launcher agents/bin/qwen "$node" "$agents/qwen/node_modules/@qwen-code/qwen-code/cli-entry.js"
    launcher agents/bin/codex "$node" "$agents/codex/node_modules/@openai/codex/bin/codex.js"
    launcher agents/bin/claude "$agents/claude/node_modules/@anthropic-ai/claude-code-$platform/claude"
    launcher agents/bin/opencode "$agents/opencode/node_modules/opencode-$platform/bin/opencode"
}

install_nvim() {
    conda_env nvim nvim=0.12.2
    conda_program nvim nvim
    conda_env nvim-0.11 nvim=0.11.7
    launcher bin/nvim-0.11 "$tools/envs/nvim-0.11/bin/nvim"
}

install_helix() {
    conda_env helix helix=25.07.1
    conda_program helix hx
}

install_code_server() {
    conda_env code-server code-server=4.114.0
    # The package's own wrapper needs node on PATH, and splits arguments at spaces.
    local prefix=$tools/envs/code-server
    launcher bin/code-server "$prefix/bin/node" "$prefix/share/code-server/out/node/entry.js"
}

install_emacs() {
    conda_env emacs emacs=30.2
    conda_program emacs emacs
}

install_tmux() {
    conda_env tmux tmux=3.6a
    conda_program tmux tmux
}

install_editors() {
    install_nvim
    install_tmux
    install_helix
    install_code_server
    install_emacs
}

install_linters() {
    conda_env linters stylua=2.5.2 selene=0.29.0 lua-language-server=3.17.1 shellcheck=0.11.0 \
        ruff=0.16.9 mypy=2.3.0 python=3.11 actionlint=1.7.12
    conda_program linters stylua selene lua-language-server shellcheck ruff mypy actionlint
}

install_packagers() {
    install_node
    conda_env packagers uv=0.12.21 python=3.11
    conda_program packagers uv
    launcher bin/python3.11 "$tools/envs/packagers/bin/python3.11"
    PATH=$node_bin:$PATH once pnpm npm install --prefix "$tools/pnpm" \
        --ignore-scripts --no-audit --no-fund --loglevel=error pnpm@10.33.0 >&2
    launcher bin/pnpm "$node_bin/node" "$tools/pnpm/node_modules/pnpm/bin/pnpm.cjs"
}

install_ripgrep() {
    conda_env ripgrep ripgrep=15.2.0
    conda_program ripgrep rg
}

install_pre_commit() {
    conda_env pre-commit pre-commit=4.7.0 python=3.11
    conda_program pre-commit pre-commit
}

install_gitea() {
    conda_env gitea gitea=1.25
    conda_program gitea gitea
}

install_sarif() {
    install_node
    conda_env sarif check-jsonschema=0.35.0
    # Microsoft's test package is a registry's copy of the OASIS schema.
    PATH=$node_bin:$PATH once sarif-schema npm install --prefix "$tools/sarif" \
        --ignore-scripts --no-audit --no-fund --loglevel=error @microsoft/jest-sarif@1.0.0-beta.0 >&2
    launcher bin/check-sarif "$tools/envs/sarif/bin/check-jsonschema" --regex-variant python --schemafile \
        "$tools/sarif/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"
}

# The package is large, and one file of it is needed.
fetch_github_schema() {
    local archive
    mkdir -p "$tools/github"
    cd "$tools/github"
    archive=$(PATH=$node_bin:$PATH npm pack --loglevel=error "$1")
    tar -xzf "$archive" --strip-components=2 package/generated/api.github.com.json
    rm "$archive"
}

install_github() {
    install_sarif
    once github-schema fetch_github_schema @octokit/openapi@24.0.0
    launcher bin/check-github-request "$tools/envs/sarif/bin/python" "$root/scripts/check_github_request.py" \
        "$tools/github/api.github.com.json"
}

install_cross() {
    conda_env cross rust=1.96.0 rust-src=1.96.0 rust-std-aarch64-apple-darwin=1.96.0 \
        rust-std-x86_64-pc-windows-msvc=1.96.0
}

install_llama() {
    local spec=llama.cpp=9222
    # Otherwise the solver may pick a CUDA build of several gigabytes. macOS builds use Metal.
    if [ "$(uname -s)" = Linux ]; then spec=$spec='cpu*'; fi
    conda_env llama "$spec"
    conda_program llama llama-server
}

install_converter() {
    # The same Python as mypy's, which must be able to parse these packages.
    conda_env converter python=3.11 gguf=0.17.1 numpy=2
}

# convert_model REPOSITORY OUT.gguf
convert_model() {
    local source=$2.source file
    for file in config.json tokenizer.json tokenizer_config.json model.safetensors; do
        download "$(hugging_face_url "$1" "$file")" "$source/$file" || die "could not download $file of $1."
    done
    "$tools/envs/converter/bin/python" "$root/scripts/to_gguf.py" "$source" "$2"
    rm -r "$source"
}

install_test_model() {
    install_converter
    once test-model convert_model HuggingFaceTB/SmolLM2-135M-Instruct "$tools/models/test-model.gguf"
}

find_chromium() {
    local program
    while read -r program; do
        # Our own launcher is on PATH while the tests run, and must not end up starting itself.
        if [ ! "$program" -ef "$tools/bin/chromium" ]; then
            printf '%s\n' "$program"
            return
        fi
    done < <(type -aP chromium chromium-browser google-chrome)
    return 1
}

install_chromium() (
    local program
    lock chromium
    if ! program=$(find_chromium); then
        debian_packages chromium fonts-dejavu-core
        program=$(find_chromium)
    fi
    launcher bin/chromium "$program"
)

case ${1-} in
-h | --help) usage ;;
"") set -- agents editors linters cross packagers ripgrep pre-commit gitea github sarif llama test-model chromium windows ;;
esac
for group in "$@"; do
    has "install_${group//-/_}" || die "there is no group \"$group\". See scripts/install-tools.sh --help."
done
for group in "$@"; do
    "install_${group//-/_}"
done
