#!/usr/bin/env bash
# Launches, capture and the SPANK plugin against real Open MPI 4 and 5, MPICH, Intel MPI, Slurm and LAMMPS.
set -euo pipefail
source .ci/lib.sh
need_debian lammps procps
RHOMAP=$(realpath "${RHOMAP:-target/release/rhomap}")
export RHOMAP

.ci/rig/run openmpi4 openmpi5 mpich intel node-x -- bash tests/launch/rig/mpi.sh
.ci/rig/run openmpi4 openmpi5 mpich slurm node-x -- bash tests/launch/rig/slurm.sh
.ci/rig/run openmpi4 openmpi5 mpich -- bash tests/launch/rig/capture.sh
