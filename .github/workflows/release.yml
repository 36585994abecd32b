name: Release

on:
  push:
    tags: ["v[0-9]*"]
  # By hand, it builds and tries the archives, and publishes nothing.
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  version:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.event_name == 'push'
        run: |
          version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
          if [[ $GITHUB_REF_NAME != "v$version" ]]; then
            echo "::error::The tag is $GITHUB_REF_NAME, but Cargo.toml has the version $version."
            exit 1
          fi

  archive:
    needs: version
    name: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        include:
          # The programs need the glibc that they are built with, which is 2.35 there, or a later one.
          - os: ubuntu-24.04
            container: ubuntu:22.04
          - os: macos-15
          - os: windows-2025
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 120
    env:
      CARGO_INCREMENTAL: 0
    steps:
      # x installs all else, Rust included.
      - name: Install Git
        if: matrix.container
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the Rust that bloss is tested with
        if: ${{ !matrix.container }}
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --no-self-update
          rustup default "$version"
      - run: ./x dist
      - name: Try the archive
        run: |
          checksums=(target/archives/*.sha256)
          ./x try-install archive --archive "${checksums[0]%.sha256}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: target/archives
          if-no-files-found: error

  # The one job that can write runs no code of the checkout.
  publish:
    needs: archive
    if: github.event_name == 'push'
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - run: sha256sum --check ./*.sha256
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          options=(--verify-tag --generate-notes --title "bloss ${GITHUB_REF_NAME#v}")
          [[ $GITHUB_REF_NAME != *-* ]] || options+=(--prerelease)
          gh release create "$GITHUB_REF_NAME" "${options[@]}" bloss-*
