# Installs what the checks need into a cache folder, and puts it on PATH.
# shellcheck shell=bash

tools=${MIRAGE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/mirage-mcp-ci}
mkdir -p "$tools"
rust_version=$(rustc --version | cut -d' ' -f2)

# once NAME COMMAND...: runs it, unless the same command has succeeded under that name.
once() {
    local stamp=$tools/$1.done
    shift
    [ "$(cat "$stamp" 2>/dev/null)" = "$*" ] || { "$@" && echo "$*" >"$stamp"; }
}

conda_tools() {
    rm -rf "$tools/conda"
    micromamba create -q -y -p "$tools/conda" -c conda-forge "$@"
}

python_tools() {
    python3 -m venv "$tools/python" && "$tools/python/bin/pip" install -q "$@"
}

once conda conda_tools nodejs=22 actionlint cargo-deny
once rust-src micromamba create -q -y -p "$tools/rust" -c conda-forge "rust-src=$rust_version"
mapfile -t requirements <"$(dirname "${BASH_SOURCE[0]}")/requirements.txt"
once python python_tools "${requirements[@]}"
export PATH=$tools/python/bin:$PATH:$tools/conda/bin
export NODE_BIN=$tools/conda/bin RUST_SOURCE=$tools/rust/lib/rustlib/src/rust/library
