#!/usr/bin/env bash
# The analysis commands against known results on public graphs, and against NetworkX, SciPy and scikit-learn.
set -euo pipefail
source .ci/lib.sh

need_python numpy scipy networkx scikit-learn
cargo test --locked --test analysis -- --ignored
OMP_NUM_THREADS=1 "$TOOLS/python/bin/python" -W ignore tests/analysis/cross_check.py "${RHOMAP:-target/release/rhomap}"
