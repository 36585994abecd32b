# Copy this to .github/workflows/scenes.yml, and change `assets` to your folder. Set two repository
# variables: BLOSS_REPOSITORY to the OWNER/NAME that has bloss's releases, and BLOSS_VERSION to one
# of them, such as 0.1.0.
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
          persist-credentials: false

      - name: Install a software graphics driver and libraries
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends libvulkan1 mesa-vulkan-drivers libasound2t64 libudev1

      - name: Install bloss
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
          REPOSITORY: ${{ vars.BLOSS_REPOSITORY }}
          VERSION: ${{ vars.BLOSS_VERSION }}
        run: |
          name=bloss-${VERSION:?set the variable BLOSS_VERSION}-x86_64-unknown-linux-gnu
          gh release download "v$VERSION" --repo "${REPOSITORY:?set the variable BLOSS_REPOSITORY}" --pattern "$name.tar.gz*"
          sha256sum --check "$name.tar.gz.sha256"
          tar -xzf "$name.tar.gz"
          echo "$PWD/$name" >> "$GITHUB_PATH"

      - name: Restore baked assets and past passes
        uses: actions/cache@v4
        with:
          path: ~/.cache/bloss
          key: bake-${{ vars.BLOSS_VERSION }}-${{ github.sha }}
          restore-keys: bake-${{ vars.BLOSS_VERSION }}-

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
