#!/usr/bin/env bash
# `--machine slurm` and a gathered `probe` on the three hosts of .ci/rig, whose logical and OS numbers differ.
set -euo pipefail
cd "$RIG"
start-slurm

# expect WANTED COMMAND...: COMMAND writes a machine as JSON; WANTED is its `host switch core=CPUs...` lines.
expect() {
    local wanted=$1 found
    shift
    found=$("$@" | jq -r '.shapes as $shapes | .nodes[] | [.name, .attached_to, ($shapes[.shape] |
        if .assumed_cpus then "assumed" else .slots[] | "\(.core)=\(.cpus | join("+"))" end)] | join(" ")')
    [ "$found" = "$wanted" ] || { printf '%s\nwanted:\n%s\nfound:\n%s\n' "$*" "$wanted" "$found" >&2 && exit 1; }
}
whole='0=0+8 1=2+10 2=4+12 3=6+14 4=1+9 5=3+11 6=5+13 7=7+15'
allocated=("$RHOMAP" machine slurm --format json)

expect "$(printf "%s $whole\n" 'n1 l1' 'n2 l1' 'n3 l2')" salloc -Q -N3 --exclusive "${allocated[@]}"
# Another job holds the first five cores of n1, so that neither numbering starts at 0.
expect 'n1 l1 5=3+11 6=5+13' salloc -Q -w n1 -n5 -c2 -m block:block salloc -Q -w n1 -n2 -c2 -m block:block "${allocated[@]}"
expect 'n3 l2 0=0+8' srun -Q -w n3 -n1 "${allocated[@]}"

salloc -Q -N2 --ntasks-per-node=3 --exclusive "$RHOMAP" -q plan --pattern ring:6 --machine slurm --format json |
    jq -e '[.placement | group_by(.host)[] | length] == [3, 3]' >/dev/null

# Slurm's CPUs are hardware threads here, so 8 for each task are 4 cores; without the second threads, 4 are.
for request in '-c8' '-c4 --hint=nomultithread'; do
    salloc -Q -N1 -n2 --exclusive $request "$RHOMAP" -q plan --pattern ring:2 --machine slurm --format json |
        jq -e '[.placement[].cpus | length] == [8, 8]' >/dev/null
done

gathered=$(printf "%s switch $whole\n" n1 n2 n3)
srun -Q -N3 -n6 "$RHOMAP" probe --output srun.toml
expect "$gathered" "$RHOMAP" machine srun.toml --format json
with-mpi openmpi4 mpirun --host n1:2,n2,n3 "$RHOMAP" probe --speed >mpirun.toml
expect "$gathered" "$RHOMAP" machine mpirun.toml --format json
with-mpi mpich mpiexec -hosts n1,n2,n3 -n 4 "$RHOMAP" probe >hydra.toml
expect "$gathered" "$RHOMAP" machine hydra.toml --format json

{ scontrol show nodes && scontrol show topology; } >cluster.txt
expect "$(printf '%s assumed\n' 'n1 l1' 'n2 l1' 'n3 l2')" "$RHOMAP" machine cluster.txt --format json
