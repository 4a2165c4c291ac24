# Runs a block of the manual in the rig, with Open MPI, Slurm and the plugin $PLUGIN, and inside the job that it assumes.
set -euo pipefail
mkdir "$RIG/slurm"
echo "required $PLUGIN" >"$RIG/slurm/plugstack.conf"
start-slurm
export SLURM_MPI_TYPE=pmix
[[ $* == *sbatch* ]] || set -- salloc --quiet --nodes=3 --exclusive "$@"
timeout 300 with-mpi openmpi4 "$@"
