# This workflow has not been run. docs/deployment.md says what has been run on FreeBSD.
name: FreeBSD
on: [workflow_dispatch, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: vmactions/freebsd-vm@966989c456d41351f095a421f60e71342d3bce41 # v1.2.1
        with:
          usesh: true
          prepare: pkg install -y rust
          run: |
            set -e
            cargo test --locked -p mirage-sandbox -p mirage-mcp
            cargo build --locked --release
            ./install.sh --commit "$GITHUB_SHA"
            pw useradd mirage -d /nonexistent -s /usr/sbin/nologin
            sysrc mirage_mcp_enable=YES
            service mirage_mcp start
            sleep 3
            /usr/local/libexec/mirage-mcp/pin.sh save /tmp/pin
            /tmp/pin/healthcheck.sh /tmp/pin/manifest /tmp/pin/checkpoint
