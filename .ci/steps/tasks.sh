#!/usr/bin/env bash
# The task readers and `eval` against METIS, Scotch and recorded traffic.
set -euo pipefail
source .ci/lib.sh

need_debian metis scotch
cargo test --locked --test tasks -- --ignored
