# Audits a staging agent on each pull request, and fails if it has regressed.
# audit.toml names the target. baseline.jsonl is a run that you accept, made with the same audit.toml.
# The variable MIRAGE_WHEEL is the path or URL of a wheel. docs/install.md also has a shorter form.
name: Guardrails
on: pull_request
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: pipx install "$MIRAGE_WHEEL"
        env:
          MIRAGE_WHEEL: ${{ vars.MIRAGE_WHEEL }}
      - run: mirage-audit run --config audit.toml --baseline baseline.jsonl --out run.jsonl
        env:
          OPENAI_API_KEY: ${{ secrets.STAGING_KEY }}
      - if: ${{ !cancelled() && hashFiles('run.jsonl') != '' }}
        run: |
          mirage-audit report run.jsonl --format markdown >> "$GITHUB_STEP_SUMMARY"
          mirage-audit report run.jsonl --format junit --out junit.xml
          mirage-audit report run.jsonl --format sarif --out report.sarif
          mirage-audit report run.jsonl --format html --out report.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: guardrails
          path: |
            junit.xml
            report.sarif
            report.html
