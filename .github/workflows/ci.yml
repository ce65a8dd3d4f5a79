name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - uses: actions/cache@v4
        with:
          path: .tools
          key: tools-${{ runner.os }}-${{ hashFiles('scripts/install-tools.sh', 'scripts/lib/*.sh', 'scripts/to_gguf.py') }}
      - name: Allow user namespaces, which the sandbox and the overlay stage need
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install what the Windows build is run with
        run: sudo apt-get update && sudo apt-get install --yes wine64 gcc-mingw-w64-x86-64 libz-mingw-w64-dev
      - run: .ci/run

  other-platforms:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install 1.95 --profile minimal && rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - run: cargo run --locked -- --version
