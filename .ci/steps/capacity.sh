#!/usr/bin/env bash
# Predicted times against SimGrid's SMPI, and shares against METIS.
set -euo pipefail
source .ci/lib.sh

need_debian libsimgrid-dev gcc libc6-dev python3 metis
cargo test --locked --test capacity -- --ignored
python3 benches/simgrid/accuracy.py --cases 10
