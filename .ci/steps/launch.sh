#!/usr/bin/env bash
# Launches, capture and the SPANK plugin against real Open MPI 4 and 5, MPICH, Intel MPI, Slurm and LAMMPS.
set -euo pipefail
source .ci/lib.sh
need_debian lammps procps libslurm-dev
RHOMAP=$(realpath "${RHOMAP:-target/release/rhomap}")
cargo build --locked --package rhomap-spank
export RHOMAP PLUGIN=$PWD/target/debug/librhomap_spank.so

.ci/rig/run openmpi4 openmpi5 mpich intel node-x -- bash tests/launch/rig/mpi.sh
.ci/rig/run openmpi4 openmpi5 mpich slurm node-x -- bash tests/launch/rig/slurm.sh
.ci/rig/run slurm node-x -- bash tests/launch/rig/spank.sh
.ci/rig/run openmpi4 openmpi5 mpich -- bash tests/launch/rig/capture.sh
