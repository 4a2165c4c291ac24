#!/usr/bin/env bash
# The machine readers against Scotch, lstopo and Slurm; the hwloc feature; probing a cluster.
set -euo pipefail
source .ci/lib.sh
RHOMAP=$(realpath "${RHOMAP:-target/release/rhomap}")
export RHOMAP
need_debian scotch slurm-client hwloc libhwloc-dev libudev-dev pkg-config jq
# Debian's lstopo cannot read version 3 of the XML.
need_conda hwloc 'libhwloc>=2.12'

PATH=$TOOLS/hwloc/bin:$PATH cargo test --locked --test machines -- --ignored

# With the feature, and no lstopo to be found, the probe must say the same as lstopo's.
cargo build --locked --features hwloc
export HWLOC_XMLFILE=$PWD/tests/machines/files/node-x.xml
probed=$(PATH= target/debug/rhomap probe)
[[ $probed == "$("$RHOMAP" probe)" && $probed == *'cpus = [1, 9]'* ]]
unset HWLOC_XMLFILE

.ci/rig/run slurm openmpi4 mpich node-x -- bash "$PWD/tests/machines/cluster.sh"
