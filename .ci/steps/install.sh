#!/usr/bin/env bash
# Every way to install, each followed by a first plan in an empty folder. The builds are unoptimised, which keeps them short.
set -euo pipefail
source .ci/lib.sh
need_python maturin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Dependencies that are built already serve again.
export CARGO_TARGET_DIR=$PWD/target MATURIN_PEP517_ARGS='--profile dev'

# A repository of the tracked files, as they are now.
mkdir "$scratch/source"
git ls-files -z | xargs -0 cp --parents -t "$scratch/source"
cd "$scratch/source"
git init -q && git add -A && git -c user.name=CI -c user.email=ci@localhost commit -qm Source
url=file://$PWD
cargo package -q --locked --no-verify --target-dir "$scratch"
"$TOOLS/python/bin/maturin" sdist --out "$scratch"
cd "$scratch"
job=("$PWD/source/configs/lammps-droplet.toml" "$PWD/source/topologies/mixed-tree.toml")

# command_from SOURCE...: the arguments of `cargo install`.
command_from() (
    echo "cargo install $*"
    root=$(mktemp -d -p "$scratch")
    PATH=$root/bin:$PATH
    cargo install -q --debug --root "$root" "$@"
    [ "$(ls "$root/bin")" = rhomap ]
    mkdir "$root/empty" && cd "$root/empty"
    bash -c "$(rhomap init 2>&1 | tail -1) --quiet" | grep '^64 tasks on'
    rhomap -q plan "${job[0]}" --machine "${job[1]}" --preset fast | grep '^240 tasks on'
)

# library_from ARGUMENT...: those of `pip install`. The environment is new each time, but its path, which PyO3 watches, is not.
library_from() {
    echo "pip install $*"
    python3 -m venv --clear clean
    clean/bin/pip install -q "$@"
    clean/bin/python -I -c 'import rhomap, sys; assert len(rhomap.plan(*sys.argv[1:], preset="fast").slots) == 240' "${job[@]}"
}

crate=$(echo package/rhomap-*.crate)
[ "$(stat -c %s "$crate")" -lt 10000000 ]
tar -xf "$crate"
command_from --locked --path "$(basename "$crate" .crate)"
command_from --locked --git "$url"
command_from --git "$url"

library_from "git+$url"
clean/bin/pip wheel -q --no-deps --no-cache-dir rhomap-*.tar.gz
library_from rhomap-*.whl
