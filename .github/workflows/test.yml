name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    # The baselines come from this Debian's drivers, and Ubuntu has Chromium only as a snap.
    container:
      image: debian:12
      options: --init --shm-size 1g
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends bzip2 ca-certificates curl git zstd
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # With it, x fetches actionlint, Neovim and SeaweedFS, and does not skip their checks.
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          generate-run-shell: false
      - uses: actions/cache@v4
        with:
          path: target/release
          key: test-linux-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: ./x test
        env:
          CARGO_INCREMENTAL: 0

  # Pictures are assumed to come from WARP on Windows, and from the virtual Metal device on macOS.
  others:
    name: ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    env:
      CARGO_INCREMENTAL: 0
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install the oldest Rust that bloss supports
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt --no-self-update
          rustup default "$version"
      - name: Put the image's chromedriver on the path
        run: echo "$CHROMEWEBDRIVER" >> "$GITHUB_PATH"
      - uses: actions/cache@v4
        with:
          path: target/release
          key: test-${{ matrix.os }}-${{ hashFiles('Cargo.lock', 'Cargo.toml') }}
      - run: cargo fmt --all --check
      - run: cargo clippy --release --locked --workspace --all-targets -- --deny warnings
      # The gallery's pictures are Mesa's, which filters textures in its own way.
      - run: cargo test --release --locked --workspace --no-fail-fast -- --skip gallery::the_pictures_show
