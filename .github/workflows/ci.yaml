name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # As root on Debian, `.ci/run` installs R, Chromium and SLURM for the tests that need them.
    container:
      image: python:3.11-bookworm
      options: --hostname localhost --init
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
