#!/usr/bin/env bash
# The JSON Schemas against the examples, the readers and the writers.
set -euo pipefail
source .ci/lib.sh
need_debian hwloc python3-jsonschema

RHOMAP=${RHOMAP:-target/release/rhomap} /usr/bin/python3 tests/schemas/check.py
