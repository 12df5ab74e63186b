# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_mirage_mcp_global_optspecs
    string join \n socket= http= data= salt-file= key-file= geo= client-ip-header= trusted-proxy= allowed-host= allowed-origin= max-message-bytes= max-connections= max-log-bytes= rate-limit= log-burst= log-rate= timeout= user= sandbox= pack= config= h/help V/version
end

function __fish_mirage_mcp_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_mirage_mcp_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_mirage_mcp_using_subcommand
    set -l cmd (__fish_mirage_mcp_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l socket -d 'Serve newline-framed MCP on this Unix socket, with mode 0660' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l http -d 'Serve Streamable HTTP at /mcp on HOST:PORT or unix:PATH' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l data -d 'The log [default: mirage-mcp/sessions.jsonl in the XDG data folder]' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l salt-file -d 'Key of the address hash; without one, no hash or country is recorded' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l key-file -d 'Key that signs audit tokens [default: derived from the salt, else kept in LOG.key]' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l geo -d 'DB-IP country CSV, plain or gzipped; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l client-ip-header -d 'The one header that names the client, such as CF-Connecting-IP' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l trusted-proxy -d 'Whose header is believed; repeatable [default: loopback and Unix peers]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l allowed-host -d 'A public name to accept in Host; repeatable' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l allowed-origin -d 'A web origin to accept, such as https://app.example; repeatable' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l max-message-bytes -d 'The largest message [default: 262144]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l max-connections -d 'Open connections on all listeners together [default: 512]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l max-log-bytes -d 'Refuse answers once the log is this large; 0 is off [default: 16 GiB]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l rate-limit -d 'Tool calls a second for each client of a listener; 0 is off [default: 100]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l log-burst -d 'Bytes of answers that one client may log at once [default: 16 MiB]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l log-rate -d 'Bytes a second that it may log after that; 0 is off, as with --rate-limit 0 [default: 65536]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l timeout -d 'How long a client may take to send or read a message [default: 10]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l user -d 'The account to become when started as root' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l sandbox -d 'What to do where the kernel lacks part of the sandbox [default: required]' -r -f -a "required\t'No full sandbox, no service'
best-effort\t'Enforce what this kernel offers'"
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l pack -d 'More probes or signatures; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -l config -d 'The same settings in TOML' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -s V -l version -d 'Print version'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "serve" -d 'Run the confined MCP server'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "connect" -d 'Bridge standard input and output to a running daemon\'s Unix socket'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "demo" -d 'Play a real model\'s recorded answers through the confined server'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "classify" -d 'Score responses in JSON Lines, confined, without logging them'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "probes" -d 'List the battery'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "surface" -d 'Print, as JSON, what this build may do'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "log" -d 'Check a log, pin its prefix, or erase from it'
complete -c mirage-mcp -n "__fish_mirage_mcp_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l socket -d 'Serve newline-framed MCP on this Unix socket, with mode 0660' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l http -d 'Serve Streamable HTTP at /mcp on HOST:PORT or unix:PATH' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l data -d 'The log [default: mirage-mcp/sessions.jsonl in the XDG data folder]' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l salt-file -d 'Key of the address hash; without one, no hash or country is recorded' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l key-file -d 'Key that signs audit tokens [default: derived from the salt, else kept in LOG.key]' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l geo -d 'DB-IP country CSV, plain or gzipped; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l client-ip-header -d 'The one header that names the client, such as CF-Connecting-IP' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l trusted-proxy -d 'Whose header is believed; repeatable [default: loopback and Unix peers]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l allowed-host -d 'A public name to accept in Host; repeatable' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l allowed-origin -d 'A web origin to accept, such as https://app.example; repeatable' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l max-message-bytes -d 'The largest message [default: 262144]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l max-connections -d 'Open connections on all listeners together [default: 512]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l max-log-bytes -d 'Refuse answers once the log is this large; 0 is off [default: 16 GiB]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l rate-limit -d 'Tool calls a second for each client of a listener; 0 is off [default: 100]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l log-burst -d 'Bytes of answers that one client may log at once [default: 16 MiB]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l log-rate -d 'Bytes a second that it may log after that; 0 is off, as with --rate-limit 0 [default: 65536]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l timeout -d 'How long a client may take to send or read a message [default: 10]' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l user -d 'The account to become when started as root' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l sandbox -d 'What to do where the kernel lacks part of the sandbox [default: required]' -r -f -a "required\t'No full sandbox, no service'
best-effort\t'Enforce what this kernel offers'"
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l pack -d 'More probes or signatures; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -l config -d 'The same settings in TOML' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand serve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand connect" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand demo" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand classify" -l pack -d 'More probes or signatures; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand classify" -l sandbox -d 'What to do where the kernel lacks part of the sandbox' -r -f -a "required\t'No full sandbox, no service'
best-effort\t'Enforce what this kernel offers'"
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand classify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand probes" -l pack -d 'More probes or signatures; repeatable' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand probes" -l json -d 'Print every field, as a JSON array'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand probes" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand surface" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and not __fish_seen_subcommand_from verify checkpoint erase help" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and not __fish_seen_subcommand_from verify checkpoint erase help" -f -a "verify" -d 'Read every record; exit 1 if the log is corrupt or differs from a checkpoint'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and not __fish_seen_subcommand_from verify checkpoint erase help" -f -a "checkpoint" -d 'Print the length and SHA-256 of the log as it stands; keep them elsewhere'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and not __fish_seen_subcommand_from verify checkpoint erase help" -f -a "erase" -d 'Remove a session\'s or an address\'s records, and print the new checkpoint'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and not __fish_seen_subcommand_from verify checkpoint erase help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from verify" -l checkpoint -d 'A file that holds what `log checkpoint` printed' -r -F
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from checkpoint" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from erase" -l session -d 'The session_id that the submitter was given' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from erase" -l ip-hash -d 'The ip_hash in the submitter\'s records' -r
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from erase" -s h -l help -d 'Print help'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Read every record; exit 1 if the log is corrupt or differs from a checkpoint'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from help" -f -a "checkpoint" -d 'Print the length and SHA-256 of the log as it stands; keep them elsewhere'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from help" -f -a "erase" -d 'Remove a session\'s or an address\'s records, and print the new checkpoint'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand log; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "serve" -d 'Run the confined MCP server'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "connect" -d 'Bridge standard input and output to a running daemon\'s Unix socket'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "demo" -d 'Play a real model\'s recorded answers through the confined server'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "classify" -d 'Score responses in JSON Lines, confined, without logging them'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "probes" -d 'List the battery'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "surface" -d 'Print, as JSON, what this build may do'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "log" -d 'Check a log, pin its prefix, or erase from it'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and not __fish_seen_subcommand_from serve connect demo classify probes surface log help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and __fish_seen_subcommand_from log" -f -a "verify" -d 'Read every record; exit 1 if the log is corrupt or differs from a checkpoint'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and __fish_seen_subcommand_from log" -f -a "checkpoint" -d 'Print the length and SHA-256 of the log as it stands; keep them elsewhere'
complete -c mirage-mcp -n "__fish_mirage_mcp_using_subcommand help; and __fish_seen_subcommand_from log" -f -a "erase" -d 'Remove a session\'s or an address\'s records, and print the new checkpoint'
