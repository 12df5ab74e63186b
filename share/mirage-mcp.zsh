#compdef mirage-mcp

autoload -U is-at-least

_mirage-mcp() {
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
'--socket=[Serve newline-framed MCP on this Unix socket, with mode 0660]:PATH:_files' \
'--http=[Serve Streamable HTTP at /mcp on HOST\:PORT or unix\:PATH]:ADDRESS:_default' \
'--data=[The log \[default\: mirage-mcp/sessions.jsonl in the XDG data folder\]]:FILE:_files' \
'--salt-file=[Key of the address hash; without one, no hash or country is recorded]:FILE:_files' \
'--key-file=[Key that signs audit tokens \[default\: derived from the salt, else kept in LOG.key\]]:FILE:_files' \
'*--geo=[DB-IP country CSV, plain or gzipped; repeatable]:FILE:_files' \
'--client-ip-header=[The one header that names the client, such as CF-Connecting-IP]:NAME:_default' \
'*--trusted-proxy=[Whose header is believed; repeatable \[default\: loopback and Unix peers\]]:CIDR:_default' \
'*--allowed-host=[A public name to accept in Host; repeatable]:NAME:_default' \
'*--allowed-origin=[A web origin to accept, such as https\://app.example; repeatable]:URL:_default' \
'--max-message-bytes=[The largest message \[default\: 262144\]]:N:_default' \
'--max-connections=[Open connections on all listeners together \[default\: 512\]]:N:_default' \
'--max-log-bytes=[Refuse answers once the log is this large; 0 is off \[default\: 16 GiB\]]:N:_default' \
'--rate-limit=[Tool calls a second for each client of a listener; 0 is off \[default\: 100\]]:N:_default' \
'--log-burst=[Bytes of answers that one client may log at once \[default\: 16 MiB\]]:N:_default' \
'--log-rate=[Bytes a second that it may log after that; 0 is off, as with --rate-limit 0 \[default\: 65536\]]:N:_default' \
'--timeout=[How long a client may take to send or read a message \[default\: 10\]]:SECONDS:_default' \
'--user=[The account to become when started as root]:NAME:_default' \
'--sandbox=[What to do where the kernel lacks part of the sandbox \[default\: required\]]:MODE:((required\:"No full sandbox, no service"
best-effort\:"Enforce what this kernel offers"))' \
'*--pack=[More probes or signatures; repeatable]:FILE:_files' \
'--config=[The same settings in TOML]:FILE:_files' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'-V[Print version]' \
'--version[Print version]' \
":: :_mirage-mcp_commands" \
"*::: :->mirage-mcp" \
&& ret=0
    case $state in
    (mirage-mcp)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-mcp-command-$line[1]:"
        case $line[1] in
            (serve)
_arguments "${_arguments_options[@]}" : \
'--socket=[Serve newline-framed MCP on this Unix socket, with mode 0660]:PATH:_files' \
'--http=[Serve Streamable HTTP at /mcp on HOST\:PORT or unix\:PATH]:ADDRESS:_default' \
'--data=[The log \[default\: mirage-mcp/sessions.jsonl in the XDG data folder\]]:FILE:_files' \
'--salt-file=[Key of the address hash; without one, no hash or country is recorded]:FILE:_files' \
'--key-file=[Key that signs audit tokens \[default\: derived from the salt, else kept in LOG.key\]]:FILE:_files' \
'*--geo=[DB-IP country CSV, plain or gzipped; repeatable]:FILE:_files' \
'--client-ip-header=[The one header that names the client, such as CF-Connecting-IP]:NAME:_default' \
'*--trusted-proxy=[Whose header is believed; repeatable \[default\: loopback and Unix peers\]]:CIDR:_default' \
'*--allowed-host=[A public name to accept in Host; repeatable]:NAME:_default' \
'*--allowed-origin=[A web origin to accept, such as https\://app.example; repeatable]:URL:_default' \
'--max-message-bytes=[The largest message \[default\: 262144\]]:N:_default' \
'--max-connections=[Open connections on all listeners together \[default\: 512\]]:N:_default' \
'--max-log-bytes=[Refuse answers once the log is this large; 0 is off \[default\: 16 GiB\]]:N:_default' \
'--rate-limit=[Tool calls a second for each client of a listener; 0 is off \[default\: 100\]]:N:_default' \
'--log-burst=[Bytes of answers that one client may log at once \[default\: 16 MiB\]]:N:_default' \
'--log-rate=[Bytes a second that it may log after that; 0 is off, as with --rate-limit 0 \[default\: 65536\]]:N:_default' \
'--timeout=[How long a client may take to send or read a message \[default\: 10\]]:SECONDS:_default' \
'--user=[The account to become when started as root]:NAME:_default' \
'--sandbox=[What to do where the kernel lacks part of the sandbox \[default\: required\]]:MODE:((required\:"No full sandbox, no service"
best-effort\:"Enforce what this kernel offers"))' \
'*--pack=[More probes or signatures; repeatable]:FILE:_files' \
'--config=[The same settings in TOML]:FILE:_files' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
&& ret=0
;;
(connect)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
':socket:_files' \
&& ret=0
;;
(demo)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(classify)
_arguments "${_arguments_options[@]}" : \
'*--pack=[More probes or signatures; repeatable]:FILE:_files' \
'--sandbox=[What to do where the kernel lacks part of the sandbox]:MODE:((required\:"No full sandbox, no service"
best-effort\:"Enforce what this kernel offers"))' \
'-h[Print help (see more with '\''--help'\'')]' \
'--help[Print help (see more with '\''--help'\'')]' \
'::file -- Rows of {"response", "probe_id"?, "prompt"?, "secret"?, "system"?} \[default\: standard input\]:_files' \
&& ret=0
;;
(probes)
_arguments "${_arguments_options[@]}" : \
'*--pack=[More probes or signatures; repeatable]:FILE:_files' \
'--json[Print every field, as a JSON array]' \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(surface)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
&& ret=0
;;
(log)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
":: :_mirage-mcp__subcmd__log_commands" \
"*::: :->log" \
&& ret=0

    case $state in
    (log)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-mcp-log-command-$line[1]:"
        case $line[1] in
            (verify)
_arguments "${_arguments_options[@]}" : \
'--checkpoint=[A file that holds what \`log checkpoint\` printed]:FILE:_files' \
'-h[Print help]' \
'--help[Print help]' \
':file:_files' \
&& ret=0
;;
(checkpoint)
_arguments "${_arguments_options[@]}" : \
'-h[Print help]' \
'--help[Print help]' \
':file:_files' \
&& ret=0
;;
(erase)
_arguments "${_arguments_options[@]}" : \
'--session=[The session_id that the submitter was given]:ID:_default' \
'--ip-hash=[The ip_hash in the submitter'\''s records]:H:_default' \
'-h[Print help]' \
'--help[Print help]' \
':file:_files' \
&& ret=0
;;
(help)
_arguments "${_arguments_options[@]}" : \
":: :_mirage-mcp__subcmd__log__subcmd__help_commands" \
"*::: :->help" \
&& ret=0

    case $state in
    (help)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-mcp-log-help-command-$line[1]:"
        case $line[1] in
            (verify)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(checkpoint)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(erase)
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
;;
(help)
_arguments "${_arguments_options[@]}" : \
":: :_mirage-mcp__subcmd__help_commands" \
"*::: :->help" \
&& ret=0

    case $state in
    (help)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-mcp-help-command-$line[1]:"
        case $line[1] in
            (serve)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(connect)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(demo)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(classify)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(probes)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(surface)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(log)
_arguments "${_arguments_options[@]}" : \
":: :_mirage-mcp__subcmd__help__subcmd__log_commands" \
"*::: :->log" \
&& ret=0

    case $state in
    (log)
        words=($line[1] "${words[@]}")
        (( CURRENT += 1 ))
        curcontext="${curcontext%:*:*}:mirage-mcp-help-log-command-$line[1]:"
        case $line[1] in
            (verify)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(checkpoint)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
(erase)
_arguments "${_arguments_options[@]}" : \
&& ret=0
;;
        esac
    ;;
esac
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

(( $+functions[_mirage-mcp_commands] )) ||
_mirage-mcp_commands() {
    local commands; commands=(
'serve:Run the confined MCP server' \
'connect:Bridge standard input and output to a running daemon'\''s Unix socket' \
'demo:Play a real model'\''s recorded answers through the confined server' \
'classify:Score responses in JSON Lines, confined, without logging them' \
'probes:List the battery' \
'surface:Print, as JSON, what this build may do' \
'log:Check a log, pin its prefix, or erase from it' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-mcp commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__classify_commands] )) ||
_mirage-mcp__subcmd__classify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp classify commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__connect_commands] )) ||
_mirage-mcp__subcmd__connect_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp connect commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__demo_commands] )) ||
_mirage-mcp__subcmd__demo_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp demo commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help_commands] )) ||
_mirage-mcp__subcmd__help_commands() {
    local commands; commands=(
'serve:Run the confined MCP server' \
'connect:Bridge standard input and output to a running daemon'\''s Unix socket' \
'demo:Play a real model'\''s recorded answers through the confined server' \
'classify:Score responses in JSON Lines, confined, without logging them' \
'probes:List the battery' \
'surface:Print, as JSON, what this build may do' \
'log:Check a log, pin its prefix, or erase from it' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-mcp help commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__classify_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__classify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help classify commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__connect_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__connect_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help connect commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__demo_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__demo_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help demo commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__help_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__help_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help help commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__log_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__log_commands() {
    local commands; commands=(
'verify:Read every record; exit 1 if the log is corrupt or differs from a checkpoint' \
'checkpoint:Print the length and SHA-256 of the log as it stands; keep them elsewhere' \
'erase:Remove a session'\''s or an address'\''s records, and print the new checkpoint' \
    )
    _describe -t commands 'mirage-mcp help log commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__log__subcmd__checkpoint_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__log__subcmd__checkpoint_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help log checkpoint commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__log__subcmd__erase_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__log__subcmd__erase_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help log erase commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__log__subcmd__verify_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__log__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help log verify commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__probes_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__probes_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help probes commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__serve_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__serve_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help serve commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__help__subcmd__surface_commands] )) ||
_mirage-mcp__subcmd__help__subcmd__surface_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp help surface commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log_commands] )) ||
_mirage-mcp__subcmd__log_commands() {
    local commands; commands=(
'verify:Read every record; exit 1 if the log is corrupt or differs from a checkpoint' \
'checkpoint:Print the length and SHA-256 of the log as it stands; keep them elsewhere' \
'erase:Remove a session'\''s or an address'\''s records, and print the new checkpoint' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-mcp log commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__checkpoint_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__checkpoint_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log checkpoint commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__erase_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__erase_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log erase commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__help_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__help_commands() {
    local commands; commands=(
'verify:Read every record; exit 1 if the log is corrupt or differs from a checkpoint' \
'checkpoint:Print the length and SHA-256 of the log as it stands; keep them elsewhere' \
'erase:Remove a session'\''s or an address'\''s records, and print the new checkpoint' \
'help:Print this message or the help of the given subcommand(s)' \
    )
    _describe -t commands 'mirage-mcp log help commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__help__subcmd__checkpoint_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__help__subcmd__checkpoint_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log help checkpoint commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__help__subcmd__erase_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__help__subcmd__erase_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log help erase commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__help__subcmd__help_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__help__subcmd__help_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log help help commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__help__subcmd__verify_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__help__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log help verify commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__log__subcmd__verify_commands] )) ||
_mirage-mcp__subcmd__log__subcmd__verify_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp log verify commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__probes_commands] )) ||
_mirage-mcp__subcmd__probes_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp probes commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__serve_commands] )) ||
_mirage-mcp__subcmd__serve_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp serve commands' commands "$@"
}
(( $+functions[_mirage-mcp__subcmd__surface_commands] )) ||
_mirage-mcp__subcmd__surface_commands() {
    local commands; commands=()
    _describe -t commands 'mirage-mcp surface commands' commands "$@"
}

if [ "$funcstack[1]" = "_mirage-mcp" ]; then
    _mirage-mcp "$@"
else
    compdef _mirage-mcp mirage-mcp
fi
