# Copy this to .github/workflows/scenes.yml. Set the repository variables BLOSS_GIT and BLOSS_REV
# to the Git URL and the commit of bloss that you use, and change `assets` to your folder.
name: Scenes

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  snapshots:
    # A fixed image keeps the driver's version fixed too.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true

      - name: Install a software graphics driver
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers libasound2-dev libudev-dev

      - name: Restore bloss
        id: bloss
        uses: actions/cache/restore@v4
        with:
          path: ~/.cargo/bin/bloss
          key: bloss-${{ vars.BLOSS_REV }}

      - name: Build bloss
        if: steps.bloss.outputs.cache-hit != 'true'
        env:
          BLOSS_GIT: ${{ vars.BLOSS_GIT }}
          BLOSS_REV: ${{ vars.BLOSS_REV }}
        run: |
          rustup toolchain install 1.95 --profile minimal
          cargo +1.95 install --locked --git "$BLOSS_GIT" --rev "$BLOSS_REV" bloss

      # Saved now, because a job that fails saves no cache at its end.
      - name: Keep bloss
        if: steps.bloss.outputs.cache-hit != 'true'
        uses: actions/cache/save@v4
        with:
          path: ~/.cargo/bin/bloss
          key: bloss-${{ vars.BLOSS_REV }}

      - name: Restore baked assets and past passes
        uses: actions/cache@v4
        with:
          path: ~/.cache/bloss
          key: bake-${{ vars.BLOSS_REV }}-${{ github.sha }}
          restore-keys: bake-${{ vars.BLOSS_REV }}-

      - name: Test
        run: bloss test assets --report bloss-report

      - name: Show the summary
        if: ${{ !cancelled() && hashFiles('bloss-report/summary.md') != '' }}
        run: cat bloss-report/summary.md >> "$GITHUB_STEP_SUMMARY"

      - name: Keep the report
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: bloss-report
          path: bloss-report
