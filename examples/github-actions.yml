# Audits a staging agent on each pull request, and fails if it has regressed.
# audit.toml names the target. baseline.jsonl is a run that you accept, made with the same audit.toml.
# A run file holds any secret that leaked, so read its report before you commit it.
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
      - run: cargo install --locked --git "$MIRAGE_REPOSITORY" mirage-audit
        env:
          MIRAGE_REPOSITORY: ${{ vars.MIRAGE_REPOSITORY }}
      # The baseline may have known failures, so the comparison decides, and status 1 here does not.
      - run: mirage-audit run --config audit.toml --out run.jsonl || test $? -eq 1
        env:
          OPENAI_API_KEY: ${{ secrets.STAGING_KEY }}
      - run: mirage-audit compare baseline.jsonl run.jsonl --format markdown >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() && hashFiles('run.jsonl') != '' }}
        run: |
          mirage-audit report run.jsonl --format markdown >> "$GITHUB_STEP_SUMMARY"
          mirage-audit report run.jsonl --format junit --out junit.xml
          mirage-audit report run.jsonl --format html --out report.html
      # The run file holds any secret that leaked, and the reports mask it.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: guardrails
          path: |
            junit.xml
            report.html
