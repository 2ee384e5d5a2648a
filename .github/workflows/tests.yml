# The tests that need ../shared/data are skipped here. .ci/run requires them.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        python: ["3.14", "3.15"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: sudo apt-get update && sudo apt-get install -y libsvm-tools
      - if: matrix.python == '3.15'
        run: python build.py test
      - if: matrix.python == '3.14'
        run: python build.py test native
      # open_spiel, a peer in one benchmark, has no build for 3.15.
      - if: matrix.python == '3.14'
        run: python build.py bench --smoke
