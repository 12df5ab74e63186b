#!/bin/sh
# Installs a release build, and writes a manifest of what it installed. It starts nothing.
# Usage: install.sh [--prefix DIR] [--binaries DIR] [--commit SHA]
set -eu
umask 022
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=deploy/common.sh
. "$here/deploy/common.sh"

prefix=/usr/local binaries=$here/target/release commit=
while [ $# -gt 0 ]; do
    case $1 in
    --prefix) prefix=${2:?} ;;
    --binaries) binaries=${2:?} ;;
    --commit) commit=${2:?} ;;
    *) die "usage: install.sh [--prefix DIR] [--binaries DIR] [--commit SHA]" ;;
    esac
    shift 2
done
prefix=${prefix%/}
case $prefix in
*[!A-Za-z0-9/._-]* | [!/]* | '') die "the prefix must be an absolute path of letters, digits and ._-" ;;
esac
[ -x "$binaries/mirage-mcp" ] || die "there is no $binaries/mirage-mcp: run cargo build --release"
if [ -z "$commit" ]; then
    commit=$(git -C "$here" describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null) ||
        die "this is no git checkout: give --commit"
fi

# First, so that a binary that cannot run here replaces nothing.
manuals=$(mktemp -d)
trap 'rm -rf "$manuals"' EXIT
for program in mirage-mcp mirage-audit; do
    [ -x "$binaries/$program" ] || continue
    for kind in man bash zsh fish; do
        "$binaries/$program" generate $kind >"$manuals/$program.$kind" ||
            die "$binaries/$program generate $kind failed: build this release, for this system"
    done
done

variables=$(service_variables)
manifest=$prefix/share/mirage-mcp/manifest
settings=$prefix/etc/mirage-mcp/settings.toml
salt=$prefix/etc/mirage-mcp/salt
mkdir -p "${manifest%/*}" "${salt%/*}" "$prefix/libexec/mirage-mcp"
[ -z "$(find "${salt%/*}" -name '*[[:space:]]*')" ] || die "names in ${salt%/*} may not hold spaces"
printf 'mirage-manifest 1\ncommit %s\nprefix %s\n' "$commit" "$prefix" >"$manifest.new"

record() {
    echo "file $(digest <"$1") $(attributes "$1") $1" >>"$manifest.new"
}

is_identical() {
    cmp -s "$1" "$2" && [ "$(attributes "$1")" = "$(attributes "$2")" ]
}

# place MODE PATH, from standard input. It renames, so a running copy is not disturbed. An identical
# file stays: with a new inode or date, the running daemon or its loaded unit would look out of date.
place() {
    mkdir -p "$(dirname "$prefix/$2")"
    cat >"$prefix/$2.new"
    chmod "$1" "$prefix/$2.new"
    if is_identical "$prefix/$2.new" "$prefix/$2"; then
        rm "$prefix/$2.new"
    else
        mv -f "$prefix/$2.new" "$prefix/$2"
    fi
    record "$prefix/$2"
}

# variable NAME: its value among the service's variables, if it is set.
variable() {
    printf '%s\n' "$variables" | sed -n "s/^$1=//p" | grep .
}

relocated() {
    sed "s|/usr/local|$prefix|g" "$here/$1"
}

for program in mirage-mcp mirage-audit; do
    [ -x "$binaries/$program" ] || continue
    place 755 "bin/$program" <"$binaries/$program"
    place 644 "share/man/man1/$program.1" <"$manuals/$program.man"
    place 644 "share/bash-completion/completions/$program" <"$manuals/$program.bash"
    place 644 "share/zsh/site-functions/_$program" <"$manuals/$program.zsh"
    place 644 "share/fish/vendor_completions.d/$program.fish" <"$manuals/$program.fish"
done
place 644 libexec/mirage-mcp/common.sh <"$here/deploy/common.sh"
place 755 libexec/mirage-mcp/healthcheck.sh <"$here/healthcheck.sh"
place 755 libexec/mirage-mcp/pin.sh <"$here/deploy/pin.sh"
relocated deploy/deploy.sh | place 755 libexec/mirage-mcp/deploy.sh

# The operator's files are made once, and kept from then on.
[ -e "$settings" ] || relocated deploy/settings.toml >"$settings"
[ -e "$salt" ] || (umask 077 && od -An -N32 -tx1 /dev/urandom | tr -d ' \n' >"$salt")
find "${salt%/*}" ! -type d ! -path "$salt" | while read -r own; do record "$own"; done
{
    echo "secret $(attributes "$salt") $salt"
    echo "fingerprint $(fingerprint "$salt") $salt"
    printf '%s\n' "$variables" | sed -n 's/^./variable &/p'
    # Files that the service reads and that we do not own, so a rollback leaves them alone.
    { paths "$settings" geo && paths "$settings" pack && variable mirage_mcp_env_file; } | while read -r input; do
        [ ! -r "$input" ] || echo "input $(digest <"$input") $input"
    done
} >>"$manifest.new"

if $freebsd; then
    relocated rc.d/mirage_mcp | place 755 etc/rc.d/mirage_mcp
    relocated rc.d/newsyslog.conf | place 644 etc/newsyslog.conf.d/mirage-mcp.conf
    place 755 libexec/mirage-mcp/restart.sh <"$here/rc.d/restart.sh"
    listeners=$(variable mirage_mcp_socket || echo /var/run/mirage-mcp/mcp.sock)
    log=$(variable mirage_mcp_data || echo "$default_log")
else
    relocated systemd/mirage-mcp.service | place 644 lib/systemd/system/mirage-mcp.service
    place 644 lib/systemd/system/mirage-mcp.socket <"$here/systemd/mirage-mcp.socket"
    place 644 lib/sysusers.d/mirage-mcp.conf <"$here/systemd/sysusers.conf"
    place 644 share/mirage-mcp/logrotate.conf <"$here/deploy/logrotate.conf"
    listeners=$(sed -n 's/^ListenStream=//p' "$here/systemd/mirage-mcp.socket")
    log=$(sed -n 's|%S|/var/lib|; s/^ExecStart=.* --data[ =]\([^ ]*\).*/\1/p' "$here/systemd/mirage-mcp.service")
fi
echo "log ${log:-$default_log}" >>"$manifest.new"
own_listeners=$(sed -nE "s/^(socket|http) *= *[\"'](unix:)?([^\"']*).*/\\3/p" "$settings")
for listener in $listeners $own_listeners; do
    echo "listener $listener"
done >>"$manifest.new"
for folder in bin etc/mirage-mcp libexec/mirage-mcp share/mirage-mcp; do
    echo "folder $(attributes "$prefix/$folder") $prefix/$folder"
done >>"$manifest.new"

# What the previous release installed, and this one does not.
if [ -e "$manifest" ]; then
    for old in $(field "$manifest" file); do
        field "$manifest.new" file | grep -qxF "$old" || rm -f "$old"
    done
fi
mv -f "$manifest.new" "$manifest"
echo "installed $commit; the manifest is $manifest"
