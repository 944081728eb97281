name: contractlint
description: Finds drift between the declarations of one contract, forbidden imports and import cycles.
branding:
  icon: check-square
  color: blue

inputs:
  command:
    description: >-
      check, which runs the config, or audit, which needs none.
      The default is check, but audit where `since` is given and the folder has no config.
    default: ""
  since:
    description: >-
      Report only what the merge base of this revision and HEAD did not have, as in origin/main.
      The checkout needs `fetch-depth: 0`.
    default: ""
  directory:
    description: The folder to check.
    default: .
  config:
    description: The rules to run, in place of contractlint.yaml in that folder.
    default: ""
  rules:
    description: Run only these rules, one on a line.
    default: ""
  format:
    description: github, sarif, junit, markdown, json, gitlab, concise or text.
    default: github
  output:
    description: Write the report to this file, not to the log.
    default: ""
  python-version:
    description: The Python that runs contractlint, 3.11 or later. The job's own Python is left as it is.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Inputs reach the scripts as variables, never as script text.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        venv="$RUNNER_TEMP/contractlint-venv"
        "$PYTHON" -I -m venv "$venv"
        if [ -d "$venv/Scripts" ]; then bin="$venv/Scripts"; else bin="$venv/bin"; fi
        "$bin/python" -I -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "command=$bin/contractlint" >> "$GITHUB_OUTPUT"

    - shell: bash
      env:
        COMMAND: ${{ steps.install.outputs.command }}
        SUBCOMMAND: ${{ inputs.command }}
        SINCE: ${{ inputs.since }}
        DIRECTORY: ${{ inputs.directory }}
        CONFIG: ${{ inputs.config }}
        RULES: ${{ inputs.rules }}
        FORMAT: ${{ inputs.format }}
        OUTPUT: ${{ inputs.output }}
      run: |
        arguments=(--no-cache "--format=$FORMAT")
        if [ -n "$CONFIG" ]; then arguments+=("--config=$CONFIG"); fi
        if [ -n "$OUTPUT" ]; then arguments+=("--output=$OUTPUT"); fi
        if [ -n "$SINCE" ]; then arguments+=("--since=$SINCE"); fi
        while read -r rule; do
          if [ -n "$rule" ]; then arguments+=("--rule=$rule"); fi
        done <<< "$RULES"
        subcommand="${SUBCOMMAND:-check}"
        if [ -z "$SUBCOMMAND$CONFIG$RULES" ] && [ -n "$SINCE" ] && [ ! -f "$DIRECTORY/contractlint.yaml" ]; then
          subcommand=audit
        fi
        "$COMMAND" "$subcommand" "${arguments[@]}" -- "$DIRECTORY"
