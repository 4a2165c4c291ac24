#!/bin/sh
# Plans on exactly the CPUs that this job was granted, then starts the program on them:
#   sbatch bindings/spank/job.sbatch TASKS PROGRAM [ARGUMENT...]
#SBATCH --nodes=3
#SBATCH --ntasks-per-node=2
#SBATCH --ntasks-per-core=1
set -eu
tasks=$1
shift

plan=plan-$SLURM_JOB_ID.json
rhomap plan "$tasks" --machine slurm --output "$plan"
srun --rhomap="$plan" "$@"
