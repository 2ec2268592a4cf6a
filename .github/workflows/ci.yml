name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Tests on three versions of R, and lint
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  desktop:
    name: Tests on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python bootstrap.py test

  sql-server:
    name: Tests on SQL Server in Docker
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      LINEAGE_REQUIRE_SERVER: "1"
      # The repository's owner accepts Microsoft's licences by setting these two variables to Y.
      ACCEPT_EULA: ${{ vars.ACCEPT_EULA }}
      ACCEPT_EULA_ML: ${{ vars.ACCEPT_EULA_ML }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the ODBC driver
        run: |
          curl -fsSL -o "$RUNNER_TEMP/microsoft.deb" https://packages.microsoft.com/config/ubuntu/24.04/packages-microsoft-prod.deb
          sudo dpkg --force-confnew --install "$RUNNER_TEMP/microsoft.deb"
          sudo apt-get update
          sudo --preserve-env=ACCEPT_EULA DEBIAN_FRONTEND=noninteractive apt-get install -y msodbcsql18
      - run: python bootstrap.py self-test
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: self-test
          path: output/self-test
      - name: Run the tests, and fail if any is skipped
        run: |
          python bootstrap.py test -- tests/live -n 0 --junitxml "$RUNNER_TEMP/live.xml"
          grep -q ' skipped="0"' "$RUNNER_TEMP/live.xml"
      - name: Follow the manual, with a stop in the middle
        run: |
          LINEAGE_PASSWORD="Aa1-$(openssl rand -hex 12)"
          export LINEAGE_PASSWORD
          python bootstrap.py up
          python bootstrap.py load examples/finance-hr.csv
          python bootstrap.py down
          python bootstrap.py up
          python bootstrap.py render --all-levels
          ls output/{System,Database,Table,Column}DataFlow.png
          python bootstrap.py down
