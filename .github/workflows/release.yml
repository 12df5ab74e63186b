# This workflow has not been run. It keeps the packages as the run's artifacts, and publishes nothing.
name: Release
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
permissions: {}
concurrency: release-${{ github.ref }}
jobs:
  package:
    name: Package
    permissions:
      contents: read
    strategy:
      matrix:
        # A package needs the C library of the system that built it, or a later one.
        system: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest]
    runs-on: ${{ matrix.system }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx install "$(grep '^maturin==' .ci/requirements.txt)"
      - run: scripts/package --out dist
      - run: pipx run --spec dist/*.whl mirage-audit demo
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: ${{ matrix.system }}
          path: dist
          if-no-files-found: error
