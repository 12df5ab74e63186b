name: mirage-audit
description: Tests an AI agent's guardrails, fails if the gate does, and keeps the report
inputs:
  config:
    description: The config file, as `mirage-audit init` writes it
    default: audit.toml
  baseline:
    description: A run file. With one, the gate fails only on what is worse than in that run
    default: ""
  name:
    description: What the report calls this run
    default: ${{ github.sha }}
  wheel:
    description: The path or URL of a wheel of mirage-audit. With none, it is built from this action's source
    default: ""
  artifact:
    description: The name under which the report is kept
    default: guardrails
outputs:
  status:
    description: 0 if the gate passed, 1 if it failed, 2 for bad input, 3 for too little evidence
    value: ${{ steps.gate.outputs.status }}
  report:
    description: The folder with report.html, report.md, report.sarif and junit.xml
    value: ${{ steps.gate.outputs.report }}
  run:
    description: The run file
    value: ${{ steps.gate.outputs.run }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        WHEEL: ${{ inputs.wheel }}
      run: |
        python3 -m venv "$RUNNER_TEMP/mirage-audit"
        "$RUNNER_TEMP/mirage-audit/bin/pip" install --quiet --force-reinstall -- "${WHEEL:-$GITHUB_ACTION_PATH}"
        mkdir -p "$RUNNER_TEMP/mirage-audit/only"
        ln -sf ../bin/mirage-audit "$RUNNER_TEMP/mirage-audit/only"
    - id: gate
      shell: bash
      env:
        MIRAGE_CONFIG: ${{ inputs.config }}
        MIRAGE_BASELINE: ${{ inputs.baseline }}
        MIRAGE_NAME: ${{ inputs.name }}
      # Only the auditor joins the path, so that an agent keeps the job's own Python.
      run: PATH="$RUNNER_TEMP/mirage-audit/only:$PATH" "$GITHUB_ACTION_PATH/scripts/gate"
    - if: ${{ !cancelled() && steps.gate.outputs.report != '' }}
      uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.gate.outputs.report }}
        if-no-files-found: ignore
