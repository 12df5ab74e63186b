# What install.sh, pin.sh and healthcheck.sh share. It uses only the base system's tools.
# shellcheck shell=sh disable=SC2034

if [ "$(uname -s)" = FreeBSD ]; then
    freebsd=true
    default_log=/var/db/mirage-mcp/sessions.jsonl
    digest() { sha256 -q; }
    attributes() { stat -f '%Mp%Lp %u:%g' "$1"; }
else
    freebsd=false
    default_log=/var/lib/mirage-mcp/sessions.jsonl
    digest() { sha256sum | cut -d' ' -f1; }
    attributes() { stat -c '%04a %u:%g' "$1"; }
fi

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 2
}

# field MANIFEST KIND: the last word of each line of that kind.
field() {
    awk -v kind="$2" '$1 == kind { print $NF }' "$1"
}

# log_of MANIFEST: where the service writes its records. Older manifests do not say.
log_of() {
    field "$1" log | grep . || echo "$default_log"
}

# What the service manager adds to our own files when it starts the daemon, as NAME=VALUE lines.
service_variables() {
    if ! $freebsd; then
        # Only those that the loader or the daemon reads. A machine without systemd has none.
        systemctl show-environment 2>/dev/null | sed -nE '/^(LD|GLIBC|MCP|GEO)_/p'
        return
    fi
    # Asked of rc.subr, as the rc script does, so that every file that can set one is read.
    # mirage_mcp_enable is left out: it is set after the install, and has a check of its own.
    env -i PATH="$PATH" /bin/sh <<'SCRIPT'
. /etc/rc.subr
name=mirage_mcp
load_rc_config $name
for variable in $(set | sed -n 's/^\(mirage_mcp_[A-Za-z0-9_]*\)=.*/\1/p' | sort -u); do
    [ "$variable" != mirage_mcp_enable ] || continue
    eval "value=\$$variable"
    printf '%s=%s' "$variable" "$value" | tr -c '[:print:]' '?'
    echo
done
SCRIPT
}

# Everything under a prefix that bears our name.
ours() {
    for folder in bin etc lib/systemd lib/sysusers.d libexec share/bash-completion share/fish \
        share/man share/mirage-mcp share/zsh; do
        [ ! -d "$1/$folder" ] || find "$1/$folder" ! -type d \
            \( -path "$1/*mirage[-_]mcp*" -o -path "$1/*mirage-audit*" \)
    done
}

# Tells one salt from another, and is too short to help anyone guess it.
fingerprint() {
    digest <"$1" | cut -c1-6
}

# paths SETTINGS KEY: each path that a settings file gives for that key.
paths() {
    tr -d '\r' <"$1" | awk -v key="$2" -v folder="${1%/*}" '
        $0 ~ "^[ \t]*" key "[ \t]*=" { open = 1; list = $0 ~ /=[ \t]*\[/ }
        open {
            while (match($0, /^[^#"\047]*("[^"]*"|\047[^\047]*\047)/)) {
                path = substr($0, 1, RLENGTH - 1)
                $0 = substr($0, RLENGTH + 1)
                sub(/^[^"\047]*./, "", path)
                print (path ~ /^[\/~]/ ? "" : folder "/") path
            }
            if (!list || $0 ~ /^[^#]*\]/) open = 0
        }'
}
