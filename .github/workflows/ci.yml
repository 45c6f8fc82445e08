name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    container:
      image: node:22-bookworm
      # Tests wait for orphaned processes to go, so something must reap them.
      options: --init
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  binary:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: denoland/setup-deno@v2
        with:
          deno-version: 2.9.6
      - run: deno task compile
      - run: deno task smoke ./dist/claudetto-capture${{ runner.os == 'Windows' && '.exe' || '' }}
