# This workflow has not been run. Release 1eb6ddb was run on FreeBSD 15.1 and 14.0 under emulation;
# docs/deployment.md says what was covered.
name: FreeBSD
on: [workflow_dispatch, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: vmactions/freebsd-vm@v1
        with:
          usesh: true
          prepare: pkg install -y rust
          run: |
            set -e
            cargo test --locked -p mirage-sandbox -p mirage-mcp
            cargo build --locked --release
            ./install.sh --commit ${{ github.sha }}
            pw useradd mirage -d /nonexistent -s /usr/sbin/nologin
            sysrc mirage_mcp_enable=YES
            service mirage_mcp start
            sleep 3
            /usr/local/libexec/mirage-mcp/pin.sh save /tmp/pin
            /tmp/pin/healthcheck.sh /tmp/pin/manifest /tmp/pin/checkpoint
