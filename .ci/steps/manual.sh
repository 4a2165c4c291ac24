#!/usr/bin/env bash
# The links and code blocks of the README and docs/. Arguments name the only pages to follow.
set -euo pipefail
source .ci/lib.sh
need_debian gcc libc6-dev make man-db pkg-config openmpi-bin libopenmpi-dev libslurm-dev libsimgrid-dev
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch"
export PATH=$scratch/bin:$PATH
pip install -q markdown-it-py networkx
python tests/manual/links.py

cargo build --locked --package rhomap-spank
cargo build --locked --lib
ln -s "$(realpath "${RHOMAP:-target/release/rhomap}")" "$scratch/bin/rhomap"
export MATURIN_PEP517_ARGS='--profile dev' CARGO_INSTALL_ROOT=$scratch/cargo PLUGIN=$PWD/target/debug/librhomap_spank.so
python tests/manual/run.py "$@"
