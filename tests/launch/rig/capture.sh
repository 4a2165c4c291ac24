# With the real kernel's CPUs: capture under both Open MPIs, and the whole way with LAMMPS.
source tests/launch/rig/common.sh
printf 'n1 slots=2\nn2 slots=2\nn3 slots=2\n' >hosts

for mpi in openmpi4 openmpi5; do
    echo "$mpi"
    with-mpi $mpi mpicc -Wl,-rpath,"$RIG_TOOLS/$mpi/lib" -o ring "$ROOT/tests/launch/rig/ring.c"
    prints finished with-mpi $mpi rhomap capture -o ring.csv -- mpirun -np 4 --hostfile hosts ./ring
    for rank in 0 1 2 3; do
        grep -qx "$rank,$(((rank + 1) % 4)),$((3000 * (rank + 1))),3" ring.csv || fail "rank $rank in $(cat ring.csv)"
    done

    cp ring.csv kept.csv
    ends_with 2 with-mpi $mpi rhomap capture -o kept.csv -- mpirun -np 2 --hostfile hosts true
    says 'no rank of an Open MPI program reached MPI_Finalize'
    ends_with 5 with-mpi $mpi rhomap capture -o kept.csv -- mpirun -np 2 --hostfile hosts sh -c 'exit 5'
    says 'the command failed with status 5'
    cmp ring.csv kept.csv

    odd='a b;$(touch pwned)"'
    mkdir -p "$odd"
    (cd "$odd" && prints finished with-mpi $mpi rhomap capture -o ring.csv -- mpirun -np 4 --hostfile ../hosts ../ring)
    cmp ring.csv "$odd/ring.csv"
    [ -z "$(find . -name pwned -o -name '.rhomap_*')" ] || fail "capture left files behind"
done
ends_with 2 with-mpi mpich rhomap capture -o none.csv -- mpiexec -n 1 true
says 'only Open MPI has the monitoring'

echo "More ranks than this host has cores"
rhomap -q probe -o here.toml
rhomap -q plan --pattern "ring:$((2 * $(nproc) + 1))" --machine here.toml --output crowded.json
for mpi in openmpi4 openmpi5 mpich; do
    ends_with 0 with-mpi $mpi rhomap verify crowded.json --oversubscribe
done

echo LAMMPS
lammps=(lmp -in "$ROOT/tests/launch/rig/melt.lmp" -log none)
ends_with 0 with-mpi openmpi4 rhomap capture -o melt.csv -- mpirun -np 6 --hostfile hosts "${lammps[@]}"
grep 'Total # of neighbors' "$RIG/out" >captured.txt
printf '[[nodes]]\nhosts = "n[1-3]"\nsockets = 1\ncores_per_socket = 2\n' >three.toml
rhomap -q plan melt.csv --machine three.toml --output melt.json
# The box is cut 3 by 2, and the traffic is heaviest between ranks r and r + 3, which block order would part.
hosts=$(grep -o '"host":"n."' melt.json)
[ "$(head -3 <<<"$hosts")" = "$(tail -3 <<<"$hosts")" ] || fail "the heavy pairs are apart: $hosts"
ends_with 0 with-mpi openmpi4 rhomap run melt.json -- "${lammps[@]}"
grep -q 'with 6 MPI tasks\|on 6 procs' "$RIG/out" && grep -qFf captured.txt "$RIG/out" || fail "LAMMPS ran differently"
ends_with 0 with-mpi openmpi4 rhomap verify melt.json
says 'Open MPI 4 started 6 ranks as planned'
