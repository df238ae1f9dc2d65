# A gate on the matrices of a repository. Save it as .github/workflows/matrices.yml.
name: matrices

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          lfs: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install spio
        # The repository variable names what pip installs: best the wheel of scripts/build-wheel, which compiles
        # nothing on a fresh runner, or else git+ and the address of a clone.
        env:
          SPIO_PACKAGE: ${{ vars.SPIO_PACKAGE }}
        run: pip install "$SPIO_PACKAGE"
      - name: Check every matrix against its pin
        run: spio verify matrices --manifest pins.jsonl --strict --github --junit report.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: matrices
          path: report.xml
