# A tag such as v0.1.0 drafts a release with a binary and a VS Code extension for each platform.
# Run by hand, it only builds them.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A binary needs at least the glibc that it was built against, so these are built in Ubuntu 22.04.
          - { os: ubuntu-24.04, container: "buildpack-deps:jammy", target: x86_64-unknown-linux-gnu, vscode: linux-x64 }
          - { os: ubuntu-24.04-arm, container: "buildpack-deps:jammy", target: aarch64-unknown-linux-gnu, vscode: linux-arm64 }
          - { os: macos-15-intel, target: x86_64-apple-darwin, vscode: darwin-x64 }
          - { os: macos-15, target: aarch64-apple-darwin, vscode: darwin-arm64 }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, vscode: win32-x64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    env:
      TARGET: ${{ matrix.target }}
      VSCODE_TARGET: ${{ matrix.vscode }}
      MOOT_BINARY: target/${{ matrix.target }}/release/moot${{ matrix.suffix }}
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Install rustup, which the container lacks
        if: matrix.container
        run: |
          curl --proto '=https' --silent --show-error --fail https://sh.rustup.rs | sh -s -- -y --default-toolchain none
          echo "$HOME/.cargo/bin" >>"$GITHUB_PATH"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: cargo build --release --locked --bin moot --target "$TARGET"

      - name: Check that the binary, the extension and the tag have one version
        run: |
          version=$(node --print 'require("./editors/vscode/package.json").version')
          set -x
          test "$("$MOOT_BINARY" --version)" = "moot $version"
          test "$GITHUB_REF_TYPE" != tag || test "$GITHUB_REF_NAME" = "v$version"

      - name: Pack the binary
        run: |
          mkdir dist "moot-$TARGET"
          cp "$MOOT_BINARY" README.md LICENSE "moot-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/moot-$TARGET.zip" "moot-$TARGET"
          else
            tar -czf "dist/moot-$TARGET.tar.gz" "moot-$TARGET"
          fi

      - name: Pack the VS Code extension
        working-directory: editors/vscode
        run: |
          npm ci
          MOOT_BINARY=../../$MOOT_BINARY npm run package -- --target "$VSCODE_TARGET"
          mv moot.vsix "../../dist/moot-$VSCODE_TARGET.vsix"

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum moot-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes moot-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
