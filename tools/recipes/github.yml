# For .github/workflows/invivo.yml. Set the repository's variable INVIVO_DEB to the
# address of your build of the package, and put in your own build and tests.
name: invivo
on:
  pull_request:
  # A pull request starts from the cache of the branch that it is against.
  push:
    branches: [main]
permissions:
  actions: read
  contents: read
  security-events: write
jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 45
    steps:
      - name: Install invivo
        env:
          INVIVO_DEB: ${{ vars.INVIVO_DEB }}
        run: |
          apt-get update
          apt-get install -y ca-certificates curl git make zstd
          curl -fsSL -o /tmp/invivo.deb "$INVIVO_DEB"
          apt-get install -y /tmp/invivo.deb
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/cache/restore@v4
        with:
          path: invivo-out
          key: invivo-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: invivo-
      - name: Build
        run: make CC=invivo-cc CXX=invivo-c++
      - name: Fuzz
        run: invivo-ci -- make CC=invivo-cc CXX=invivo-c++ check
      # A finding fails that step, and these are then wanted most.
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() && hashFiles('invivo-out/summary.json') != '' }}
        with:
          path: invivo-out
          key: invivo-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && hashFiles('invivo-out/findings.sarif') != '' }}
        with:
          sarif_file: invivo-out/findings.sarif
          category: invivo
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: invivo-out
          path: invivo-out
