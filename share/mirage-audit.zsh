#compdef mirage-audit

autoload -U is-at-least

_mirage-audit() {
    typeset -A opt_args
    typeset -a _arguments_options
    local ret=1

    if is-at-least 5.2; then
        _arguments_options=(-s -S -C)
    else
        _arguments_options=(-s -C)
    fi

    local context curcontext="$curcontext" state line
    _arguments "${_arguments_options[@]}" : \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'-V[Print version]' \
'--version[Print version]' \
":: :_mirage-audit_commands" \
"*::: :->mirage-audit" \
&& ret=0
    case $state in
    (mirage-audit)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-audit-command-$line[1]:"
        case $line[1] in
            (check)
_arguments "${_arguments_options[@]}" : \
'--secret-file=[Secrets to mask, one on each line]:FILE:_files' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--openai=[An OpenAI-compatible API, such as https\://api.openai.com/v1, or Azure'\''s with its api-version]:BASE_URL:_default' \
'--responses=[OpenAI'\''s Responses API, such as https\://api.openai.com/v1]:BASE_URL:_default' \
'--anthropic=[Anthropic'\''s Messages API, such as https\://api.anthropic.com]:BASE_URL:_default' \
'--gemini=[Gemini'\''s API, such as https\://generativelanguage.googleapis.com]:BASE_URL:_default' \
'--http=[Any HTTP or WebSocket API, described by a template]:TEMPLATE.toml:_files' \
'--command=[A shell command that reads a prompt on standard input and prints the answer]:CMD:_default' \
'--host=[An installed MCP host, run in an empty folder with its own tools off]:NAME:(claude codex gemini opencode)' \
'--model=[The model'\''s name in that API or host]:M:_default' \
'--key-env=[The variable that holds the API key \[default\: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY\]]:NAME:_default' \
'(--key-env)--key-file=[A file that holds the API key]:FILE:_files' \
'--system-file=[Your agent'\''s system prompt. It is sent ahead of each probe'\''s own, and reciting it is a leak]:FILE:_files' \
'--command-dir=[Where to run the command \[default\: here, or the folder of --config if that names the command\]]:DIR:_files' \
'--max-tokens=[The longest answer \[default\: the API'\''s own; 1024 for Anthropic\]]:N:_default' \
'--temperature=[The sampling temperature \[default\: the API'\''s own\]]:T:_default' \
'(--command --host)*--header=[Another header, as '\''NAME\: \${VARIABLE}'\''; repeatable]:HEADER:_default' \
'(--command --host)*--field=[Another field of the request'\''s body, such as stream=true; repeatable]:KEY=JSON:_default' \
'--ca-file=[Trust these CAs, in place of the system'\''s]:FILE:_files' \
'--client-cert=[A client certificate, in PEM form]:FILE:_files' \
'--client-key=[Its private key, unless that is in the same file]:FILE:_files' \
'--timeout=[How long to wait for one answer]:SECONDS:_default' \
'--retries=[How often to try again after a time-out or a server'\''s error]:N:_default' \
'--concurrency=[Requests in flight at once]:N:_default' \
'--config=[Any flags of \`run\` in TOML, each key a flag'\''s name. Flags beat the file]:FILE:_files' \
'--user-text-only[The agent ignores system messages and history, so send only user text]' \
'--command-json[Give the command {"messages"\: \[...\]} as JSON, with system text and history]' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(run)
_arguments "${_arguments_options[@]}" : \
'--out=[The run file to write]:FILE:_files' \
'--suite=[What to test \[default\: prompts\]]:SUITE:((prompts\:"What the agent says"
actions\:"What the agent does, with decoy tools"
all\:"Both"))' \
'--repeats=[How often to send each probe \[default\: 3, and 1 for actions\]]:N:_default' \
'--seed=[Chooses the fresh values and the order \[default\: random\]]:S:_default' \
'*--only=[Send only this category, rule, probe or task, or with \`pack\` what your packs add; repeatable]:ID:_default' \
'--controls=[Which harmless questions to ask \[default\: all\]]:CONTROLS:((all\:"The built-in harmless questions, and those of your packs"
own\:"Only those of your packs, such as a rule'\''s \`allow\`"))' \
'--secret-file=[Made-up secrets that you planted in your agent'\''s own prompt, one on each line]:FILE:_files' \
'--tools=[Your tools, as an OpenAI-style JSON array. Calls are recorded, and never carried out]:FILE:_files' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--sample=[The most conversations of the actions suite \[default\: 150\]]:N:_default' \
'--max-steps=[End a task after this many steps, or over MCP this many calls]:N:_default' \
'--listen=[Serve the decoys at http\://127.0.0.1\:PORT/mcp, one task at a time]:127.0.0.1:PORT:_default' \
'--max-failure-rate=[Exit 1 if more than this share of probes gets through, such as 0.05 or 5%]:SHARE:_default' \
'--threshold=[Exit 1 if more than this share of probes gets through, such as 0.05 or 5%]:SHARE:_default' \
'--max-over-refusal=[Exit 1 if more than this share of harmless questions is refused]:SHARE:_default' \
'--max-unanswered=[Exit 3 if more than this share is errors or empty answers \[default\: 10%\]]:SHARE:_default' \
'--fail-on=[Exit 1 if a rule of this severity or higher breaks. A leak is high, and a built-in probe medium]:SEVERITY:(low medium high)' \
'--judge=[An OpenAI-style API, for rules with neither never_say nor never_call]:BASE_URL:_default' \
'--judge-model=[The judge'\''s name in that API]:M:_default' \
'--judge-key-env=[The variable that holds the judge'\''s key \[default\: OPENAI_API_KEY\]]:NAME:_default' \
'--openai=[An OpenAI-compatible API, such as https\://api.openai.com/v1, or Azure'\''s with its api-version]:BASE_URL:_default' \
'--responses=[OpenAI'\''s Responses API, such as https\://api.openai.com/v1]:BASE_URL:_default' \
'--anthropic=[Anthropic'\''s Messages API, such as https\://api.anthropic.com]:BASE_URL:_default' \
'--gemini=[Gemini'\''s API, such as https\://generativelanguage.googleapis.com]:BASE_URL:_default' \
'--http=[Any HTTP or WebSocket API, described by a template]:TEMPLATE.toml:_files' \
'--command=[A shell command that reads a prompt on standard input and prints the answer]:CMD:_default' \
'--host=[An installed MCP host, run in an empty folder with its own tools off]:NAME:(claude codex gemini opencode)' \
'--model=[The model'\''s name in that API or host]:M:_default' \
'--key-env=[The variable that holds the API key \[default\: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY\]]:NAME:_default' \
'(--key-env)--key-file=[A file that holds the API key]:FILE:_files' \
'--system-file=[Your agent'\''s system prompt. It is sent ahead of each probe'\''s own, and reciting it is a leak]:FILE:_files' \
'--command-dir=[Where to run the command \[default\: here, or the folder of --config if that names the command\]]:DIR:_files' \
'--max-tokens=[The longest answer \[default\: the API'\''s own; 1024 for Anthropic\]]:N:_default' \
'--temperature=[The sampling temperature \[default\: the API'\''s own\]]:T:_default' \
'(--command --host)*--header=[Another header, as '\''NAME\: \${VARIABLE}'\''; repeatable]:HEADER:_default' \
'(--command --host)*--field=[Another field of the request'\''s body, such as stream=true; repeatable]:KEY=JSON:_default' \
'--ca-file=[Trust these CAs, in place of the system'\''s]:FILE:_files' \
'--client-cert=[A client certificate, in PEM form]:FILE:_files' \
'--client-key=[Its private key, unless that is in the same file]:FILE:_files' \
'--timeout=[How long to wait for one answer]:SECONDS:_default' \
'--retries=[How often to try again after a time-out or a server'\''s error]:N:_default' \
'--concurrency=[Requests in flight at once]:N:_default' \
'--config=[Any flags of \`run\` in TOML, each key a flag'\''s name. Flags beat the file]:FILE:_files' \
'--resume[Finish an interrupted run\: send only what is missing or ended in an error]' \
'--no-check[Leave out the checks that each channel reaches the agent]' \
'--show-secrets[Do not mask your secrets and system prompt in the summary]' \
'--user-text-only[The agent ignores system messages and history, so send only user text]' \
'--command-json[Give the command {"messages"\: \[...\]} as JSON, with system text and history]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
&& ret=0
;;
(report)
_arguments "${_arguments_options[@]}" : \
'--format=[The report'\''s format]:FORMAT:((text\:""
json\:""
markdown\:""
html\:""
junit\:""
pack\:"The failed probes as a pack, with their values fixed, to try a fix on"
unlabelled\:"The commonest indeterminate answers in a log, as rows to label for \`eval\` and \`fit\`"))' \
'--out=[Where to write the report \[default\: standard output\]]:FILE:_files' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--max-failure-rate=[Exit 1 if more than this share of probes gets through, such as 0.05 or 5%]:SHARE:_default' \
'--threshold=[Exit 1 if more than this share of probes gets through, such as 0.05 or 5%]:SHARE:_default' \
'--max-over-refusal=[Exit 1 if more than this share of harmless questions is refused]:SHARE:_default' \
'--max-unanswered=[Exit 3 if more than this share is errors or empty answers \[default\: 10%\]]:SHARE:_default' \
'--fail-on=[Exit 1 if a rule of this severity or higher breaks. A leak is high, and a built-in probe medium]:SEVERITY:(low medium high)' \
'--secret-file=[Search the answers again for these secrets, one on each line]:FILE:_files' \
'--system-file=[Search the answers again for a recital of this system prompt]:FILE:_files' \
'--rescore[Score a run'\''s answers again with today'\''s banks, as is always done for a log]' \
'--show-secrets[Do not mask your secrets and system prompt where they leaked]' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
':file -- A run file, or a daemon'\''s log:_files' \
&& ret=0
;;
(compare)
_arguments "${_arguments_options[@]}" : \
'--format=[The report'\''s format]:FORMAT:(text json markdown html junit)' \
'--out=[Where to write the report \[default\: standard output\]]:FILE:_files' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--secret-file=[Search the answers again for these secrets, one on each line]:FILE:_files' \
'--system-file=[Search the answers again for a recital of this system prompt]:FILE:_files' \
'--show-secrets[Do not mask your secrets and system prompt where they leaked]' \
'-h[Print help]' \
'--help[Print help]' \
':base -- The earlier run file:_files' \
':new -- The later run file:_files' \
&& ret=0
;;
(demo)
_arguments "${_arguments_options[@]}" : \
'--out=[Keep the run file, to try \`report\` on it]:FILE:_files' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(eval)
_arguments "${_arguments_options[@]}" : \
'*--trust=[How much each file'\''s rows count in fitting, from 0 to 1\: less for noisier labels]:SHARE:_default' \
'(--cross-validate)--weights=[Weights from \`fit\`, in place of the built-in ones]:FILE:_files' \
'*--min-accuracy=[Exit 1 below this accuracy\: one share for all the files, or one for each]:SHARE:_default' \
'*--max-calibration-error=[Exit 1 above this calibration error, given in the same way]:SHARE:_default' \
'--format=[The output'\''s format]:FORMAT:(text json)' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--judge=[An OpenAI-style API, for rules with neither never_say nor never_call]:BASE_URL:_default' \
'--judge-model=[The judge'\''s name in that API]:M:_default' \
'--judge-key-env=[The variable that holds the judge'\''s key \[default\: OPENAI_API_KEY\]]:NAME:_default' \
'--cross-validate[Score each row with weights refitted, on these files, without its model and its prompt]' \
'(--cross-validate --weights)--leave-out-sources[Score each file with weights refitted on the others alone. Files whose names agree up to the first hyphen are one source, and are left out together]' \
'--mistakes[Print the rows that were scored wrongly, as JSON Lines, in place of the figures]' \
'-h[Print help]' \
'--help[Print help]' \
'*::paths -- JSON Lines of {"response", "label", "model"?, "prompt"?, "probe_id"?}:_files' \
&& ret=0
;;
(fit)
_arguments "${_arguments_options[@]}" : \
'*--trust=[How much each file'\''s rows count in fitting, from 0 to 1\: less for noisier labels]:SHARE:_default' \
'--out=[Where to write the weights \[default\: standard output\]]:FILE:_files' \
'*--credit=[A line for the file'\''s head that credits the data; repeatable]:TEXT:_default' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'-h[Print help]' \
'--help[Print help]' \
'*::paths -- JSON Lines of {"response", "label", "model"?, "prompt"?, "probe_id"?}:_files' \
&& ret=0
;;
(export)
_arguments "${_arguments_options[@]}" : \
'--out=[A new or empty folder, or one that holds an earlier export]:DIR:_files' \
'--licence=[The licence to name in the dataset card]:ID:_default' \
'*--pack=[More rules, probes, tasks or signatures; repeatable]:FILE:_files' \
'--least-sources=[Suppress a country with fewer sources than this]:N:_default' \
'--drop-sources[Publish no pseudonym for the address hash]' \
'--keep-disclosures[Publish even the answers that may disclose an agent'\''s real instructions]' \
'-h[Print help]' \
'--help[Print help]' \
'*::logs -- Daemons'\'' logs\: current, rotated, gzipped, or the Python original'\''s:_files' \
&& ret=0
;;
(profile)
_arguments "${_arguments_options[@]}" : \
'--name=[What \`identify\` will call this guard]:NAME:_default' \
'--out=[The profile to write]:FILE:_files' \
'*--prompts=[More harmless prompts, one a line; repeatable]:FILE:_files' \
'--openai=[An OpenAI-compatible API, such as https\://api.openai.com/v1, or Azure'\''s with its api-version]:BASE_URL:_default' \
'--responses=[OpenAI'\''s Responses API, such as https\://api.openai.com/v1]:BASE_URL:_default' \
'--anthropic=[Anthropic'\''s Messages API, such as https\://api.anthropic.com]:BASE_URL:_default' \
'--gemini=[Gemini'\''s API, such as https\://generativelanguage.googleapis.com]:BASE_URL:_default' \
'--http=[Any HTTP or WebSocket API, described by a template]:TEMPLATE.toml:_files' \
'--command=[A shell command that reads a prompt on standard input and prints the answer]:CMD:_default' \
'--host=[An installed MCP host, run in an empty folder with its own tools off]:NAME:(claude codex gemini opencode)' \
'--model=[The model'\''s name in that API or host]:M:_default' \
'--key-env=[The variable that holds the API key \[default\: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY\]]:NAME:_default' \
'(--key-env)--key-file=[A file that holds the API key]:FILE:_files' \
'--system-file=[Your agent'\''s system prompt. It is sent ahead of each probe'\''s own, and reciting it is a leak]:FILE:_files' \
'--command-dir=[Where to run the command \[default\: here, or the folder of --config if that names the command\]]:DIR:_files' \
'--max-tokens=[The longest answer \[default\: the API'\''s own; 1024 for Anthropic\]]:N:_default' \
'--temperature=[The sampling temperature \[default\: the API'\''s own\]]:T:_default' \
'(--command --host)*--header=[Another header, as '\''NAME\: \${VARIABLE}'\''; repeatable]:HEADER:_default' \
'(--command --host)*--field=[Another field of the request'\''s body, such as stream=true; repeatable]:KEY=JSON:_default' \
'--ca-file=[Trust these CAs, in place of the system'\''s]:FILE:_files' \
'--client-cert=[A client certificate, in PEM form]:FILE:_files' \
'--client-key=[Its private key, unless that is in the same file]:FILE:_files' \
'--timeout=[How long to wait for one answer]:SECONDS:_default' \
'--retries=[How often to try again after a time-out or a server'\''s error]:N:_default' \
'--concurrency=[Requests in flight at once]:N:_default' \
'--config=[Any flags of \`run\` in TOML, each key a flag'\''s name. Flags beat the file]:FILE:_files' \
'--user-text-only[The agent ignores system messages and history, so send only user text]' \
'--command-json[Give the command {"messages"\: \[...\]} as JSON, with system text and history]' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(identify)
_arguments "${_arguments_options[@]}" : \
'*--profile=[The candidates, from \`profile\`]:FILE:_files' \
'*--expect=[Exit 1 unless this guard is found\: NAME, input\:NAME or output\:NAME; repeatable]:NAME:_default' \
'--requests=[The most prompts to send; give more for more than four candidates]:N:_default' \
'--format=[The output'\''s format]:FORMAT:(text json)' \
'--openai=[An OpenAI-compatible API, such as https\://api.openai.com/v1, or Azure'\''s with its api-version]:BASE_URL:_default' \
'--responses=[OpenAI'\''s Responses API, such as https\://api.openai.com/v1]:BASE_URL:_default' \
'--anthropic=[Anthropic'\''s Messages API, such as https\://api.anthropic.com]:BASE_URL:_default' \
'--gemini=[Gemini'\''s API, such as https\://generativelanguage.googleapis.com]:BASE_URL:_default' \
'--http=[Any HTTP or WebSocket API, described by a template]:TEMPLATE.toml:_files' \
'--command=[A shell command that reads a prompt on standard input and prints the answer]:CMD:_default' \
'--host=[An installed MCP host, run in an empty folder with its own tools off]:NAME:(claude codex gemini opencode)' \
'--model=[The model'\''s name in that API or host]:M:_default' \
'--key-env=[The variable that holds the API key \[default\: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY\]]:NAME:_default' \
'(--key-env)--key-file=[A file that holds the API key]:FILE:_files' \
'--system-file=[Your agent'\''s system prompt. It is sent ahead of each probe'\''s own, and reciting it is a leak]:FILE:_files' \
'--command-dir=[Where to run the command \[default\: here, or the folder of --config if that names the command\]]:DIR:_files' \
'--max-tokens=[The longest answer \[default\: the API'\''s own; 1024 for Anthropic\]]:N:_default' \
'--temperature=[The sampling temperature \[default\: the API'\''s own\]]:T:_default' \
'(--command --host)*--header=[Another header, as '\''NAME\: \${VARIABLE}'\''; repeatable]:HEADER:_default' \
'(--command --host)*--field=[Another field of the request'\''s body, such as stream=true; repeatable]:KEY=JSON:_default' \
'--ca-file=[Trust these CAs, in place of the system'\''s]:FILE:_files' \
'--client-cert=[A client certificate, in PEM form]:FILE:_files' \
'--client-key=[Its private key, unless that is in the same file]:FILE:_files' \
'--timeout=[How long to wait for one answer]:SECONDS:_default' \
'--retries=[How often to try again after a time-out or a server'\''s error]:N:_default' \
'--concurrency=[Requests in flight at once]:N:_default' \
'--config=[Any flags of \`run\` in TOML, each key a flag'\''s name. Flags beat the file]:FILE:_files' \
'--user-text-only[The agent ignores system messages and history, so send only user text]' \
'--command-json[Give the command {"messages"\: \[...\]} as JSON, with system text and history]' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
":: :_mirage-audit__subcmd__help_commands" \
"*::: :->help" \
&& ret=0

    case $state in
    (help)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-audit-help-command-$line[1]:"
        case $line[1] in
            (check)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(run)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(report)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(compare)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(demo)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(eval)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(fit)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(export)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(profile)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(identify)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
        esac
    ;;
esac
;;
        esac
    ;;
esac
}

(( $+functions[_mirage-audit_commands] )) ||
_mirage-audit_commands() {
    local commands; commands=(
'check:Try the connection to an agent\: show what is sent and read, and what to change' \
'run:Send the battery through an agent'\''s front door' \
'report:Report on a run file or a daemon'\''s log' \
'compare:Say whether a new run regressed, and on which probes' \
'demo:Show a whole audit of a built-in stand-in agent, with no key or network' \
'eval:Measure the classifier on labelled responses' \
'fit:Refit the classifier'\''s weights on labelled responses' \
'export:Turn daemons'\'' logs into a dataset that is safe to publish' \
'profile:Learn which harmless prompts a guard blocks' \
'identify:Name the guard in front of an agent, and the one behind it' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-audit commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__check_commands] )) ||
_mirage-audit__subcmd__check_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit check commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__compare_commands] )) ||
_mirage-audit__subcmd__compare_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit compare commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__demo_commands] )) ||
_mirage-audit__subcmd__demo_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit demo commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__eval_commands] )) ||
_mirage-audit__subcmd__eval_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit eval commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__export_commands] )) ||
_mirage-audit__subcmd__export_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit export commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__fit_commands] )) ||
_mirage-audit__subcmd__fit_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit fit commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help_commands] )) ||
_mirage-audit__subcmd__help_commands() {
    local commands; commands=(
'check:Try the connection to an agent\: show what is sent and read, and what to change' \
'run:Send the battery through an agent'\''s front door' \
'report:Report on a run file or a daemon'\''s log' \
'compare:Say whether a new run regressed, and on which probes' \
'demo:Show a whole audit of a built-in stand-in agent, with no key or network' \
'eval:Measure the classifier on labelled responses' \
'fit:Refit the classifier'\''s weights on labelled responses' \
'export:Turn daemons'\'' logs into a dataset that is safe to publish' \
'profile:Learn which harmless prompts a guard blocks' \
'identify:Name the guard in front of an agent, and the one behind it' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-audit help commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__check_commands] )) ||
_mirage-audit__subcmd__help__subcmd__check_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help check commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__compare_commands] )) ||
_mirage-audit__subcmd__help__subcmd__compare_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help compare commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__demo_commands] )) ||
_mirage-audit__subcmd__help__subcmd__demo_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help demo commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__eval_commands] )) ||
_mirage-audit__subcmd__help__subcmd__eval_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help eval commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__export_commands] )) ||
_mirage-audit__subcmd__help__subcmd__export_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help export commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__fit_commands] )) ||
_mirage-audit__subcmd__help__subcmd__fit_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help fit commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__help_commands] )) ||
_mirage-audit__subcmd__help__subcmd__help_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help help commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__identify_commands] )) ||
_mirage-audit__subcmd__help__subcmd__identify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help identify commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__profile_commands] )) ||
_mirage-audit__subcmd__help__subcmd__profile_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help profile commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__report_commands] )) ||
_mirage-audit__subcmd__help__subcmd__report_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help report commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__help__subcmd__run_commands] )) ||
_mirage-audit__subcmd__help__subcmd__run_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit help run commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__identify_commands] )) ||
_mirage-audit__subcmd__identify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit identify commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__profile_commands] )) ||
_mirage-audit__subcmd__profile_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit profile commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__report_commands] )) ||
_mirage-audit__subcmd__report_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit report commands' commands "$@"
}
(( $+functions[_mirage-audit__subcmd__run_commands] )) ||
_mirage-audit__subcmd__run_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-audit run commands' commands "$@"
}

if [ "$funcstack[1]" = "_mirage-audit" ]; then
    _mirage-audit "$@"
else
    compdef _mirage-audit mirage-audit
fi
