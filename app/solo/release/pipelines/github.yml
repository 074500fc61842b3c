# Under Settings > Secrets and variables > Actions, set the variable SOLO_REGISTRY and the
# secret SOLO_REGISTRY_TOKEN. Until SOLO_REGISTRY is set, nothing is published.
name: skill

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # Where pip gets solo: a git URL or a wheel. The repository's variable is used if it is set.
  SOLO_SOURCE: %github_source

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          path: %checkout
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: %install
      - run: solo validate
        working-directory: %checkout
      - run: solo test --junit "$RUNNER_TEMP/junit.xml"
        working-directory: %checkout
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: junit
          path: ${{ runner.temp }}/junit.xml

  publish:
    needs: test
    if: github.event_name == 'push' && github.ref == 'refs/heads/main' && vars.SOLO_REGISTRY != ''
    runs-on: ubuntu-latest
    concurrency: publish
    steps:
      - uses: actions/checkout@v5
        with:
          path: %checkout
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: %install
      - run: |
          %publish
        working-directory: %checkout
        env:
          SOLO_REGISTRY: ${{ vars.SOLO_REGISTRY }}
          SOLO_REGISTRY_TOKEN: ${{ secrets.SOLO_REGISTRY_TOKEN }}
