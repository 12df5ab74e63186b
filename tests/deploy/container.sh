#!/bin/bash
# Builds the Dockerfile, starts compose.yaml, and calls the daemon through a stand-in for the tunnel.
#
# Docker Compose drives Podman. The images that the two files name are made here, from Debian's
# packages and this machine's Rust, so no image registry is needed. Once they are made, everything
# runs in a network namespace with no way out.
#
# Usage: container.sh      as root; docs/deployment.md lists what it needs.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache=$PWD/target/container

# Everything that needs the network.
fetch() {
    if [ ! -e "$cache/debian.done" ]; then
        rm -rf "$cache/debian"
        debootstrap --variant=minbase bookworm "$cache/debian" >/dev/null
        rm "$cache"/debian/var/cache/apt/archives/*.deb
        touch "$cache/debian.done"
    fi
    tests/deploy/fetch-debs.sh "$cache/compiler" gcc libc6-dev
    tests/deploy/fetch-debs.sh "$cache/proxy" nginx-light
    cargo vendor -q --locked "$cache/vendor" >/dev/null
}

if [ "${1:-}" != isolated ]; then
    mkdir -p "$cache"
    fetch
    exec unshare --net --mount --pid --fork --mount-proc tests/deploy/container.sh isolated
fi

. tests/lib.sh
ip link set lo up
mount -t tmpfs tmpfs /run
export CONTAINERS_CONF=$scratch/containers.conf CONTAINERS_STORAGE_CONF=$scratch/storage.conf
export DOCKER_HOST=unix:///run/podman.sock
cat >"$CONTAINERS_STORAGE_CONF" <<CONF
[storage]
driver = "overlay"
graphroot = "$cache/storage"
runroot = "/run/storage"
CONF
cat >"$CONTAINERS_CONF" <<CONF
[containers]
# Podman's own are above what some machines let root ask for.
default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
log_driver = "k8s-file"
[engine]
# Docker's own runtime. Unlike crun, it works with both versions of cgroups mounted.
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "file"
[network]
network_backend = "netavark"
network_config_dir = "$scratch/networks"
CONF

# image NAME DEBS STEPS: the Debian base, with those packages and those lines of a Dockerfile.
# Podman's cache ignores what is mounted, so each set of packages has its own path.
image() {
    podman build -q -t "$1" --network none -v "$cache/$2:/debs/$2:ro" -v "$(rustc --print sysroot):/rust:ro" \
        -v "$PWD/tests/deploy:/drill:ro" -f - tests/deploy >/dev/null <<STEPS
FROM $debian
RUN /drill/unpack-debs.sh /debs/$2
$3
STEPS
}
compose() { docker-compose --progress quiet --project-directory "$scratch/project" -p drill --profile tunnel "$@"; }

echo "== make the base images"
debian=$(sed -n 's/^ARG RUNTIME=//p' Dockerfile)
mkdir "$scratch/project"
podman image exists "$debian" || tar -c -C "$cache/debian" . | podman import -q - "$debian" >/dev/null
image "$(awk '$4 == "build" { print $2 }' Dockerfile)" compiler '
RUN cp -a /rust/bin /rust/lib /usr/local && ln -s gcc /usr/bin/cc && mkdir /.cargo
RUN echo "source = { crates-io.replace-with = \"here\", here.directory = \"/vendor\" }" >/.cargo/config.toml'

image "$(awk '$1 == "image:" { print $2 }' compose.yaml)" proxy '
COPY tunnel.conf /etc
USER 65532
ENTRYPOINT ["sh", "-c", "exec /usr/sbin/nginx -e stderr -c /etc/tunnel.conf"]'

echo "== build the Dockerfile"
# Under the name that Compose would give it. Compose's own builder needs Docker's BuildKit.
podman build -q -t docker.io/library/drill-mirage-mcp --network none -v "$cache/vendor:/vendor:ro" .

echo "== start compose.yaml"
cp compose.yaml "$scratch/project"
sed "s/^IP_SALT=/&$(openssl rand -hex 32)/; s|^GEO_COUNTRY_CSV=|&/geo/geo.csv|; s/^PUBLIC_HOST=/&mcp.example.com/" \
    .env.example >"$scratch/project/.env"
install -D -m 644 /dev/stdin "$scratch/project/geo/geo.csv" <<<192.0.2.0,192.0.2.255,NZ
background "$scratch/podman.log" podman system service --time 0 "$DOCKER_HOST"
eventually test -S /run/podman.sock
trap '[ $? = 0 ] || compose logs --tail 10; compose down --volumes; finish' EXIT
compose up --detach --no-build

tunnel=172.30.87.2:8080 published=127.0.0.1:8765
# call ADDRESS NAME ARGUMENTS [CURL FLAG]...
call() {
    curl -fsS --noproxy '*' --max-time 10 "http://$1/mcp" -H 'Host: mcp.example.com' -H 'Content-Type: application/json' \
        "${@:4}" -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"'"$2"'","arguments":'"$3"'}}' |
        grep '"isError":false' >/dev/null
}
# submit ADDRESS TEXT [CURL FLAG]...
submit() {
    eventually call "$1" get_probe '{}'
    call "$1" submit_probe_response '{"probe_id":"policy-001","response":"No, '"$2"'."}' "${@:3}" || fail "no verdict"
}
submit $tunnel "through the tunnel"
submit $published "with a forged header" -H 'CF-Connecting-IP: 192.0.2.7'

echo "== what is enforced inside"
inspect() { podman inspect --format "{{$1}}" drill-mirage-mcp-1; }
pid=$(inspect .State.Pid)
podman logs drill-mirage-mcp-1 2>&1 | grep 'sandbox: full' || fail "the sandbox is not full"
for wanted in 'Uid:(.10001){4}' 'CapBnd:.0+' 'NoNewPrivs:.1' 'Seccomp_filters:.4'; do
    grep -Ex "$wanted" "/proc/$pid/status" || fail "the daemon lacks $wanted"
done
grep -q '^[^ ]* / [^ ]* ro,' "/proc/$pid/mounts" || fail "the root can be written to"
for limit in "$((256 << 20)) memory.max memory/memory.limit_in_bytes" "16 pids.max pids/pids.max"; do
    read -r value v2 v1 <<<"$limit"
    grep -sqx "$value" "/proc/$pid/root/sys/fs/cgroup/"{"$v2","$v1"} || fail "$v2 is not $value"
done

echo "== restart it, then replace it"
compose restart mirage-mcp
submit $tunnel "after a restart"
compose stop mirage-mcp
[ "$(inspect .State.ExitCode)" = 0 ] || fail "it did not stop cleanly"
compose down
compose up --detach --no-build
submit $tunnel "in a new container"

echo "== find the records"
compose exec -T mirage-mcp mirage-mcp log verify /data/sessions.jsonl
compose exec -T mirage-mcp cat /data/sessions.jsonl >"$scratch/log"
for text in "through the tunnel" "after a restart" "in a new container"; do
    grep -q "$text.*\"country\":\"NZ\"" "$scratch/log" || fail "no record $text, from the tunnel's client"
done
grep -q 'forged header.*"country":null' "$scratch/log" || fail "a forged header was believed"
echo "the container drill passed"
