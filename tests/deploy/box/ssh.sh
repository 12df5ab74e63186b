#!/bin/bash
# Deploys over SSH: a real sshd, the forced command of the docs, and the deploy workflow's own steps.
# git, su and systemd are real too. Only cargo is a stand-in, which copies a binary built outside.
set -euo pipefail
# shellcheck source=tests/deploy/box/lib.sh
. "${0%/*}/lib.sh"
builder=/home/mirage-build checkout=/home/mirage-build/mirage-mcp lock=/var/backups/mirage-mcp/lock

as_builder() { su mirage-build -c "cd $builder/upstream && $1"; }
# release BINARY: commits the upstream repository, which then builds to that binary.
release() {
    as_builder "echo $1 >BUILDS_TO && git add -A &&
        git -c user.name=drill -c user.email=drill@localhost commit -q --allow-empty -m release"
    commit=$(as_builder 'git rev-parse HEAD')
}
installed() { grep -qx "commit $1" /usr/local/share/mirage-mcp/manifest; }
workflow() {
    KEY=$(cat deploy) KNOWN_HOSTS="127.0.0.1 $(cat host.pub)" HOST=127.0.0.1 bash -e steps >/tmp/said 2>&1
}
# workflow_fails STATUS PATTERN
workflow_fails() {
    local status=0
    workflow || status=$?
    [ $status = "$1" ] || fail "status $status: $(cat /tmp/said)"
    said "$2"
}

echo "== set up the origin, its builder, and sshd"
/mnt/upgrade/tests/deploy/unpack-debs.sh /mnt/ssh-debs
install_origin
documented systemd 2>/dev/null
submit

useradd -m mirage-build
cp -r /mnt/upgrade $builder/upstream
mkdir -p $builder/.cargo/bin
install /dev/stdin $builder/.cargo/bin/cargo <<'CARGO'
#!/bin/sh
echo "$(id -un) $*" >~/building
while [ -e ~/wait ]; do sleep 0.1; done
install -D "$(cat BUILDS_TO)" target/release/mirage-mcp
CARGO
# shellcheck disable=SC2016
echo 'PATH=$HOME/.cargo/bin:$PATH' >>$builder/.profile
chown -R mirage-build: $builder
as_builder 'git init -q -b main'
release /mnt/upgrade/target/release/mirage-mcp
as_builder "git clone -q . $checkout"

mkdir -m 700 /root/drill /run/sshd
cd /root/drill
for key in host deploy unrestricted; do ssh-keygen -q -t ed25519 -N '' -f $key; done
sed -n "s|^\(restrict,.*\) ssh-ed25519 AAAA.*|\1 $(cat deploy.pub)|p" /mnt/upgrade/docs/deployment.md |
    cat - unrestricted.pub >authorized_keys
cat >sshd_config <<CONFIG
ListenAddress 127.0.0.1
HostKey $PWD/host
AuthorizedKeysFile $PWD/authorized_keys
Subsystem sftp internal-sftp
CONFIG
useradd --system sshd
/usr/sbin/sshd -f "$PWD/sshd_config" -E "$PWD/sshd.log"
eventually test -e /run/sshd.pid
# The lines of the workflow's `run` blocks.
awk '{ indent = match($0, /[^ ]/) } indent && indent <= block { block = 0 } block
    /run: \|$/ { block = index($0, "run:") }' /mnt/upgrade/.github/workflows/deploy.yml >steps

echo "== the origin's deploy.sh upgrades to this release"
release /mnt/upgrade/target/release/mirage-mcp
workflow || fail "$(cat /tmp/said)"
said "^deployed $commit"
runs upgrade
submit
good=$commit

echo "== a release that does not build changes nothing"
release /nonexistent
workflow_fails 2 'nothing was changed'
installed "$good" || fail "the manifest has changed"

echo "== a release that dies is rolled back"
release /tmp/stillborn
workflow_fails 1 "^$commit failed, and was rolled back"
runs upgrade
submit

echo "== so is one that serves with half a sandbox, and what it recorded is kept"
{ echo '#!/bin/bash' && declare -p binary socket && declare -f answer && echo 'answer "from the bad release"'; } |
    install /dev/stdin /srv/call
as_builder "sed -i 's/ landlock_[a-z_]*//g; s/^Type=.*/&\nSystemCallErrorNumber=ENOSYS/
    s|^ExecStart=.*|& --sandbox best-effort\nExecStartPost=+/srv/call|' systemd/mirage-mcp.service"
release /mnt/upgrade/target/release/mirage-mcp
workflow_fails 1 "^$commit failed, and was rolled back"
said '^FAIL  sandbox'
installed "$good" || fail "the manifest was not restored"
grep -q 'from the bad release' $log || fail "the bad release's record is lost"
submit

echo "== a caller who hangs up does not stop a deploy, which builds all that is installed"
as_builder "git checkout -q $good -- systemd && rm $builder/building && touch $builder/wait"
echo 'echo Welcome' >>$builder/.profile
mkdir /tmp/both
cp /mnt/upgrade/target/release/mirage-mcp /tmp/both
cp /tmp/stillborn /tmp/both/mirage-audit
/mnt/upgrade/install.sh --commit upgrade --binaries /tmp/both >/dev/null
release /mnt/upgrade/target/release/mirage-mcp
ssh=(ssh -o UserKnownHostsFile=known_hosts -o BatchMode=yes -o ExitOnForwardFailure=yes)
"${ssh[@]}" -i deploy root@127.0.0.1 </dev/null >/dev/null 2>&1 &
eventually test -s $builder/building
kill $!
wait $! || true
rm $builder/wait
eventually test ! -e $lock
installed "$commit" || fail "not deployed: $(cat /var/backups/mirage-mcp/*.log)"
grep -x 'mirage-build build .* --workspace' $builder/building || fail "built as $(cat $builder/building)"
submit

echo "== the key can do nothing else"
# With the lock held, the forced command only says so.
mkdir $lock
/usr/local/libexec/mirage-mcp/deploy.sh >/dev/full 2>&1 || true
[ -d $lock ] || fail "a caller who cannot be written to got past the lock"
# Each succeeds if the key KEY has that power.
login() { timeout 20 "${ssh[@]}" -i "$key" root@127.0.0.1 "$@"; }
obeyed() { rm /tmp/obeyed; }
a_shell() { login -T <<<'touch /tmp/obeyed'; obeyed; }
a_command() { login touch /tmp/obeyed; obeyed; }
an_upload() { scp "${ssh[@]:1}" -i "$key" steps root@127.0.0.1:/tmp/obeyed; obeyed; }
a_terminal() { ! login -tt true 2>&1 | grep 'PTY allocation request failed'; }
a_tunnel_to_a_port() { login -W 127.0.0.1:22 | grep SSH-2.0; }
a_tunnel_to_a_socket() {
    local status=0
    "${ssh[@]}" -i "$key" -N -L "$PWD/$key.sock:$socket" root@127.0.0.1 &
    eventually test -S "$key.sock"
    socket=$PWD/$key.sock answer "through a tunnel" || status=$?
    kill $!
    return $status
}
a_listening_port() { ! login -R 127.0.0.1:2222:127.0.0.1:22 true 2>&1 | grep 'forwarding failed'; }
for power in a_shell a_command an_upload a_terminal a_tunnel_to_a_port a_tunnel_to_a_socket a_listening_port; do
    # An ordinary key shows that the attempt itself is sound.
    (set +o pipefail && key=unrestricted $power) </dev/null >/tmp/said 2>&1 ||
        fail "no key can have $power: $(cat /tmp/said)"
    (set +o pipefail && key=deploy $power) </dev/null >/tmp/said 2>&1 && fail "the key can have $power"
    echo "refused: ${power//_/ }"
done
workflow_fails 2 'a deployment is under way'
all_there
$binary log verify $log
echo "the SSH drill passed, with $written records kept"
