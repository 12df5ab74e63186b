#!/bin/bash
# Stand-ins for FreeBSD's tools, chosen by the name of the link. Each takes only the arguments that
# our scripts give, and prints only the columns that they read.
set -eu
tool=${0##*/}

case "$tool $*" in
"uname -s") echo FreeBSD ;;
"sha256 -q") sha256sum | cut -d' ' -f1 ;;
"stat -f %Mp%Lp %u:%g "*) /usr/bin/stat -c '%04a %u:%g' "$3" ;;
"stat -f %i "* | "stat -L -f %i "*) /usr/bin/stat -L -c %i "${*: -1}" ;;
"service "*) exec env -i PATH=/usr/sbin:/usr/bin "/usr/local/etc/rc.d/$1" "$2" ;;
"sysrc -x "*) sed -i "/^$2=/d" /etc/rc.conf ;;
"sysrc "*)
    touch /etc/rc.conf
    for setting; do
        sed -i "/^${setting%%=*}=/d" /etc/rc.conf
        echo "${setting%%=*}=\"${setting#*=}\"" >>/etc/rc.conf
    done
    ;;
"daemon -f -o "*" -p "*)
    (
        "${@:6}" &
        echo $! >"$5"
        wait $! || true
        rm "$5"
    ) </dev/null >>"$3" 2>&1 &
    ;;
"lockf -s -t 10 "*) while [ -e "$4" ]; do sleep 0.05; done ;;
# Seccomp stands in for capability mode.
"ps -o state= -p "*) sed -n 's/^Seccomp:.2$/SC/p' "/proc/$4/status" ;;
"ps -o ruid= -p "*) awk '$1 == "Uid:" { print $2 }' "/proc/$4/status" ;;
"ps -ww -o args= -p "*) tr '\0' ' ' <"/proc/$5/cmdline" && echo ;;
"procstat -e "*) printf 'PID COMM ENVIRONMENT\n%s mirage-mcp %s\n' "$2" "$(tr '\0' ' ' <"/proc/$2/environ")" ;;
"fstat -p "*)
    /usr/bin/stat -L -c "mirage mirage-mcp $2 text / %i" "/proc/$2/exe"
    /usr/bin/stat -L -c "mirage mirage-mcp $2 0 / %i" "/proc/$2/fd"/*
    ;;
"sockstat -lw")
    pid=$(cat /var/run/mirage_mcp.pid)
    for inode in $(readlink "/proc/$pid/fd"/* | sed -n 's/^socket:\[\(.*\)\]$/\1/p'); do
        awk -v inode="$inode" -v pid="$pid" \
            '$4 == "00010000" && $7 == inode { print "mirage mirage-mcp", pid, "0 stream", $8 }' /proc/net/unix
    done
    ;;
*) echo "no stand-in for: $tool $*" >&2 && exit 64 ;;
esac
