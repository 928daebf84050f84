# For a tag such as v0.2.0: builds the program for each system, the workbench and the JavaScript
# package, drafts a release with them, and publishes the workbench on GitHub Pages.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - name: Hold the tag to the version
        run: |
          version=$(cargo metadata --no-deps --format-version 1 |
            jq -r '.packages[] | select(.name == "rulesmith") | .version')
          test "$GITHUB_REF_NAME" = "v$version"
      - run: rustup update stable
      - run: cargo test --locked

  program:
    needs: check
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl, name: linux }
          - { runner: macos-15, target: aarch64-apple-darwin, name: macos-apple-silicon }
          - { runner: macos-15, target: x86_64-apple-darwin, name: macos-intel, is_cross_built: true }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc, name: windows }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      FOLDER: rulesmith-${{ github.ref_name }}-${{ matrix.name }}
      # So that Windows needs no Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      # The shipped rules and the docs are built in, and must be the same everywhere.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: rustup update stable --no-self-update && rustup target add "$TARGET"
      - run: cargo build --locked --profile dist --target "$TARGET"

      - name: Make a game and a house rule by their full paths, and test them
        if: ${{ !matrix.is_cross_built }}
        run: |
          program="target/$TARGET/dist/rulesmith"
          "$program" new "$RUNNER_TEMP/game"
          "$program" new "$RUNNER_TEMP/house" --extends "$RUNNER_TEMP/game"
          "$program" test "$RUNNER_TEMP/house"
          "$program" test soterion

      - name: Pack
        run: |
          mkdir "$FOLDER" packed
          cp -r README.md LICENSE docs "$FOLDER"
          if [ "$RUNNER_OS" = Windows ]; then
            cp "target/$TARGET/dist/rulesmith.exe" "$FOLDER"
            7z a "packed/$FOLDER.zip" "$FOLDER"
          else
            cp "target/$TARGET/dist/rulesmith" "$FOLDER"
            tar czf "packed/$FOLDER.tar.gz" "$FOLDER"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: release-${{ matrix.name }}
          path: packed/

  workbench:
    needs: check
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable
      - run: web/build
      - name: Pack
        run: |
          mkdir packed site
          cp web/dist/rulesmith.html packed/
          cp web/dist/rulesmith.html site/index.html
          npm pack ./web/dist/package --pack-destination packed
      - uses: actions/upload-artifact@v4
        with:
          name: release-web
          path: packed/
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site/

  release:
    needs: [program, workbench]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: release-*
          merge-multiple: true
      - run: sha256sum rulesmith* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "rulesmith $GITHUB_REF_NAME" rulesmith* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}

  pages:
    needs: release
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployed.outputs.page_url }}
    steps:
      - id: deployed
        uses: actions/deploy-pages@v4
