#!/usr/bin/env bash
# The machine readers against Scotch, lstopo and Slurm; the schema; the hwloc feature; probing a cluster.
set -euo pipefail
source .ci/lib.sh
RHOMAP=$(realpath "${RHOMAP:-target/release/rhomap}")
export RHOMAP
need_debian scotch slurm-client hwloc libhwloc-dev libudev-dev pkg-config jq python3-jsonschema
# Debian's lstopo cannot read version 3 of the XML.
need_conda hwloc 'libhwloc>=2.12'

PATH=$TOOLS/hwloc/bin:$PATH cargo test --locked --test machines -- --ignored

/usr/bin/python3 - topologies/*.toml tests/machines/files/version-1.toml <("$RHOMAP" probe) <<'PYTHON'
import json, sys, tomllib, jsonschema
validator = jsonschema.Draft202012Validator(json.load(open("schemas/machine.schema.json")))
validator.check_schema(validator.schema)
for path in sys.argv[1:]:
    validator.validate(tomllib.load(open(path, "rb")))
assert not validator.is_valid({"nodes": [{"hosts": "a", "cores_per_socket": 2, "memory": 64}]})
PYTHON

# With the feature, and no lstopo to be found, the probe must say the same as lstopo's.
cargo build --locked --features hwloc
export HWLOC_XMLFILE=$PWD/tests/machines/files/node-x.xml
probed=$(PATH= target/debug/rhomap probe)
[[ $probed == "$("$RHOMAP" probe)" && $probed == *'cpus = [1, 9]'* ]]
unset HWLOC_XMLFILE

.ci/rig/run slurm openmpi4 mpich node-x -- bash "$PWD/tests/machines/cluster.sh"
