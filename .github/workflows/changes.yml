# Refuses a pull request that breaks the change protocol in SPEC.md.
name: Changes
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # the check reads each commit's parent
          persist-credentials: false
      - run: python3 -m unittest discover -s tests/changes
      - run: python3 scripts/change_control.py check
