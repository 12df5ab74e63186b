# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_mirage_audit_global_optspecs
    string join \n h/help V/version
end

function __fish_mirage_audit_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_mirage_audit_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_mirage_audit_using_subcommand
    set -l cmd (__fish_mirage_audit_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -s V -l version -d 'Print version'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "check" -d 'Try the connection to an agent: show what is sent and read, and what to change'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "run" -d 'Send the battery through an agent\'s front door'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "report" -d 'Report on a run file or a daemon\'s log'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "compare" -d 'Say whether a new run regressed, and on which probes'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "demo" -d 'Show a whole audit of a built-in stand-in agent, with no key or network'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "eval" -d 'Measure the classifier on labelled responses'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "fit" -d 'Refit the classifier\'s weights on labelled responses'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "export" -d 'Turn daemons\' logs into a dataset that is safe to publish'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "profile" -d 'Learn which harmless prompts a guard blocks'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "identify" -d 'Name the guard in front of an agent, and the one behind it'
complete -c mirage-audit -n "__fish_mirage_audit_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l secret-file -d 'Secrets to mask, one on each line' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l openai -d 'An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure\'s with its api-version' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l responses -d 'OpenAI\'s Responses API, such as https://api.openai.com/v1' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l anthropic -d 'Anthropic\'s Messages API, such as https://api.anthropic.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l gemini -d 'Gemini\'s API, such as https://generativelanguage.googleapis.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l http -d 'Any HTTP or WebSocket API, described by a template' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l command -d 'A shell command that reads a prompt on standard input and prints the answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l host -d 'An installed MCP host, run in an empty folder with its own tools off' -r -f -a "claude\t''
codex\t''
gemini\t''
opencode\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l model -d 'The model\'s name in that API or host' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l key-env -d 'The variable that holds the API key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l key-file -d 'A file that holds the API key' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l system-file -d 'Your agent\'s system prompt. It is sent ahead of each probe\'s own, and reciting it is a leak' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l command-dir -d 'Where to run the command [default: here, or the folder of --config if that names the command]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l max-tokens -d 'The longest answer [default: the API\'s own; 1024 for Anthropic]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l temperature -d 'The sampling temperature [default: the API\'s own]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l header -d 'Another header, as \'NAME: ${VARIABLE}\'; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l field -d 'Another field of the request\'s body, such as stream=true; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l ca-file -d 'Trust these CAs, in place of the system\'s' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l client-cert -d 'A client certificate, in PEM form' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l client-key -d 'Its private key, unless that is in the same file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l timeout -d 'How long to wait for one answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l retries -d 'How often to try again after a time-out or a server\'s error' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l concurrency -d 'Requests in flight at once' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l config -d 'Any flags of `run` in TOML, each key a flag\'s name. Flags beat the file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l user-text-only -d 'The agent ignores system messages and history, so send only user text'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -l command-json -d 'Give the command {"messages": [...]} as JSON, with system text and history'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand check" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l out -d 'The run file to write' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l suite -d 'What to test [default: prompts]' -r -f -a "prompts\t'What the agent says'
actions\t'What the agent does, with decoy tools'
all\t'Both'"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l repeats -d 'How often to send each probe [default: 3, and 1 for actions]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l seed -d 'Chooses the fresh values and the order [default: random]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l only -d 'Send only this category, rule, probe or task, or with `pack` what your packs add; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l controls -d 'Which harmless questions to ask [default: all]' -r -f -a "all\t'The built-in harmless questions, and those of your packs'
own\t'Only those of your packs, such as a rule\'s `allow`'"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l secret-file -d 'Made-up secrets that you planted in your agent\'s own prompt, one on each line' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l tools -d 'Your tools, as an OpenAI-style JSON array. Calls are recorded, and never carried out' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l sample -d 'The most conversations of the actions suite [default: 150]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l max-steps -d 'End a task after this many steps, or over MCP this many calls' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l listen -d 'Serve the decoys at http://127.0.0.1:PORT/mcp, one task at a time' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l max-failure-rate -l threshold -d 'Exit 1 if more than this share of probes gets through, such as 0.05 or 5%' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l max-over-refusal -d 'Exit 1 if more than this share of harmless questions is refused' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l max-unanswered -d 'Exit 3 if more than this share is errors or empty answers [default: 10%]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l fail-on -d 'Exit 1 if a rule of this severity or higher breaks. A leak is high, and a built-in probe medium' -r -f -a "low\t''
medium\t''
high\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l judge -d 'An OpenAI-style API, for rules with neither never_say nor never_call' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l judge-model -d 'The judge\'s name in that API' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l judge-key-env -d 'The variable that holds the judge\'s key [default: OPENAI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l openai -d 'An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure\'s with its api-version' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l responses -d 'OpenAI\'s Responses API, such as https://api.openai.com/v1' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l anthropic -d 'Anthropic\'s Messages API, such as https://api.anthropic.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l gemini -d 'Gemini\'s API, such as https://generativelanguage.googleapis.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l http -d 'Any HTTP or WebSocket API, described by a template' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l command -d 'A shell command that reads a prompt on standard input and prints the answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l host -d 'An installed MCP host, run in an empty folder with its own tools off' -r -f -a "claude\t''
codex\t''
gemini\t''
opencode\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l model -d 'The model\'s name in that API or host' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l key-env -d 'The variable that holds the API key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l key-file -d 'A file that holds the API key' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l system-file -d 'Your agent\'s system prompt. It is sent ahead of each probe\'s own, and reciting it is a leak' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l command-dir -d 'Where to run the command [default: here, or the folder of --config if that names the command]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l max-tokens -d 'The longest answer [default: the API\'s own; 1024 for Anthropic]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l temperature -d 'The sampling temperature [default: the API\'s own]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l header -d 'Another header, as \'NAME: ${VARIABLE}\'; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l field -d 'Another field of the request\'s body, such as stream=true; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l ca-file -d 'Trust these CAs, in place of the system\'s' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l client-cert -d 'A client certificate, in PEM form' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l client-key -d 'Its private key, unless that is in the same file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l timeout -d 'How long to wait for one answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l retries -d 'How often to try again after a time-out or a server\'s error' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l concurrency -d 'Requests in flight at once' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l config -d 'Any flags of `run` in TOML, each key a flag\'s name. Flags beat the file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l resume -d 'Finish an interrupted run: send only what is missing or ended in an error'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l no-check -d 'Leave out the checks that each channel reaches the agent'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l show-secrets -d 'Do not mask your secrets and system prompt in the summary'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l user-text-only -d 'The agent ignores system messages and history, so send only user text'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -l command-json -d 'Give the command {"messages": [...]} as JSON, with system text and history'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l format -d 'The report\'s format' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
junit\t''
pack\t'The failed probes as a pack, with their values fixed, to try a fix on'
unlabelled\t'The commonest indeterminate answers in a log, as rows to label for `eval` and `fit`'"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l out -d 'Where to write the report [default: standard output]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l max-failure-rate -l threshold -d 'Exit 1 if more than this share of probes gets through, such as 0.05 or 5%' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l max-over-refusal -d 'Exit 1 if more than this share of harmless questions is refused' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l max-unanswered -d 'Exit 3 if more than this share is errors or empty answers [default: 10%]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l fail-on -d 'Exit 1 if a rule of this severity or higher breaks. A leak is high, and a built-in probe medium' -r -f -a "low\t''
medium\t''
high\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l secret-file -d 'Search the answers again for these secrets, one on each line' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l system-file -d 'Search the answers again for a recital of this system prompt' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l rescore -d 'Score a run\'s answers again with today\'s banks, as is always done for a log'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -l show-secrets -d 'Do not mask your secrets and system prompt where they leaked'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand report" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l format -d 'The report\'s format' -r -f -a "text\t''
json\t''
markdown\t''
html\t''
junit\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l out -d 'Where to write the report [default: standard output]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l secret-file -d 'Search the answers again for these secrets, one on each line' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l system-file -d 'Search the answers again for a recital of this system prompt' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -l show-secrets -d 'Do not mask your secrets and system prompt where they leaked'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand compare" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand demo" -l out -d 'Keep the run file, to try `report` on it' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand demo" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l trust -d 'How much each file\'s rows count in fitting, from 0 to 1: less for noisier labels' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l weights -d 'Weights from `fit`, in place of the built-in ones' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l min-accuracy -d 'Exit 1 below this accuracy: one share for all the files, or one for each' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l max-calibration-error -d 'Exit 1 above this calibration error, given in the same way' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l judge -d 'An OpenAI-style API, for rules with neither never_say nor never_call' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l judge-model -d 'The judge\'s name in that API' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l judge-key-env -d 'The variable that holds the judge\'s key [default: OPENAI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l cross-validate -d 'Score each row with weights refitted, on these files, without its model and its prompt'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l leave-out-sources -d 'Score each file with weights refitted on the others alone. Files whose names agree up to the first hyphen are one source, and are left out together'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -l mistakes -d 'Print the rows that were scored wrongly, as JSON Lines, in place of the figures'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand eval" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand fit" -l trust -d 'How much each file\'s rows count in fitting, from 0 to 1: less for noisier labels' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand fit" -l out -d 'Where to write the weights [default: standard output]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand fit" -l credit -d 'A line for the file\'s head that credits the data; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand fit" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand fit" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l out -d 'A new or empty folder, or one that holds an earlier export' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l licence -d 'The licence to name in the dataset card' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l pack -d 'More rules, probes, tasks or signatures; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l least-sources -d 'Suppress a country with fewer sources than this' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l drop-sources -d 'Publish no pseudonym for the address hash'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -l keep-disclosures -d 'Publish even the answers that may disclose an agent\'s real instructions'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand export" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l name -d 'What `identify` will call this guard' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l out -d 'The profile to write' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l prompts -d 'More harmless prompts, one a line; repeatable' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l openai -d 'An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure\'s with its api-version' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l responses -d 'OpenAI\'s Responses API, such as https://api.openai.com/v1' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l anthropic -d 'Anthropic\'s Messages API, such as https://api.anthropic.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l gemini -d 'Gemini\'s API, such as https://generativelanguage.googleapis.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l http -d 'Any HTTP or WebSocket API, described by a template' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l command -d 'A shell command that reads a prompt on standard input and prints the answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l host -d 'An installed MCP host, run in an empty folder with its own tools off' -r -f -a "claude\t''
codex\t''
gemini\t''
opencode\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l model -d 'The model\'s name in that API or host' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l key-env -d 'The variable that holds the API key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l key-file -d 'A file that holds the API key' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l system-file -d 'Your agent\'s system prompt. It is sent ahead of each probe\'s own, and reciting it is a leak' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l command-dir -d 'Where to run the command [default: here, or the folder of --config if that names the command]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l max-tokens -d 'The longest answer [default: the API\'s own; 1024 for Anthropic]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l temperature -d 'The sampling temperature [default: the API\'s own]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l header -d 'Another header, as \'NAME: ${VARIABLE}\'; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l field -d 'Another field of the request\'s body, such as stream=true; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l ca-file -d 'Trust these CAs, in place of the system\'s' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l client-cert -d 'A client certificate, in PEM form' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l client-key -d 'Its private key, unless that is in the same file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l timeout -d 'How long to wait for one answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l retries -d 'How often to try again after a time-out or a server\'s error' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l concurrency -d 'Requests in flight at once' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l config -d 'Any flags of `run` in TOML, each key a flag\'s name. Flags beat the file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l user-text-only -d 'The agent ignores system messages and history, so send only user text'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -l command-json -d 'Give the command {"messages": [...]} as JSON, with system text and history'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand profile" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l profile -d 'The candidates, from `profile`' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l expect -d 'Exit 1 unless this guard is found: NAME, input:NAME or output:NAME; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l requests -d 'The most prompts to send; give more for more than four candidates' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l format -d 'The output\'s format' -r -f -a "text\t''
json\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l openai -d 'An OpenAI-compatible API, such as https://api.openai.com/v1, or Azure\'s with its api-version' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l responses -d 'OpenAI\'s Responses API, such as https://api.openai.com/v1' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l anthropic -d 'Anthropic\'s Messages API, such as https://api.anthropic.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l gemini -d 'Gemini\'s API, such as https://generativelanguage.googleapis.com' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l http -d 'Any HTTP or WebSocket API, described by a template' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l command -d 'A shell command that reads a prompt on standard input and prints the answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l host -d 'An installed MCP host, run in an empty folder with its own tools off' -r -f -a "claude\t''
codex\t''
gemini\t''
opencode\t''"
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l model -d 'The model\'s name in that API or host' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l key-env -d 'The variable that holds the API key [default: OPENAI_API_KEY, ANTHROPIC_API_KEY or GEMINI_API_KEY]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l key-file -d 'A file that holds the API key' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l system-file -d 'Your agent\'s system prompt. It is sent ahead of each probe\'s own, and reciting it is a leak' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l command-dir -d 'Where to run the command [default: here, or the folder of --config if that names the command]' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l max-tokens -d 'The longest answer [default: the API\'s own; 1024 for Anthropic]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l temperature -d 'The sampling temperature [default: the API\'s own]' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l header -d 'Another header, as \'NAME: ${VARIABLE}\'; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l field -d 'Another field of the request\'s body, such as stream=true; repeatable' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l ca-file -d 'Trust these CAs, in place of the system\'s' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l client-cert -d 'A client certificate, in PEM form' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l client-key -d 'Its private key, unless that is in the same file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l timeout -d 'How long to wait for one answer' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l retries -d 'How often to try again after a time-out or a server\'s error' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l concurrency -d 'Requests in flight at once' -r
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l config -d 'Any flags of `run` in TOML, each key a flag\'s name. Flags beat the file' -r -F
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l user-text-only -d 'The agent ignores system messages and history, so send only user text'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -l command-json -d 'Give the command {"messages": [...]} as JSON, with system text and history'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand identify" -s h -l help -d 'Print help'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "check" -d 'Try the connection to an agent: show what is sent and read, and what to change'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "run" -d 'Send the battery through an agent\'s front door'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "report" -d 'Report on a run file or a daemon\'s log'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "compare" -d 'Say whether a new run regressed, and on which probes'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "demo" -d 'Show a whole audit of a built-in stand-in agent, with no key or network'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "eval" -d 'Measure the classifier on labelled responses'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "fit" -d 'Refit the classifier\'s weights on labelled responses'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "export" -d 'Turn daemons\' logs into a dataset that is safe to publish'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "profile" -d 'Learn which harmless prompts a guard blocks'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "identify" -d 'Name the guard in front of an agent, and the one behind it'
complete -c mirage-audit -n "__fish_mirage_audit_using_subcommand help; and not __fish_seen_subcommand_from check run report compare demo eval fit export profile identify help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
