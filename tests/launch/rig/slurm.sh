# Launches under Slurm: by srun, and by each MPI's launcher inside a job.
source tests/launch/rig/common.sh
start-slurm
whole=(salloc --quiet --nodes=3 --exclusive)

for machine in probed.toml counted.toml; do
    echo "$machine"
    place plain $machine "$SCATTERED"
    prints "$SCATTERED_RANKS" "${whole[@]}" sh -c "$(command_for plain $machine slurm Slurm)"
    prints "$SCATTERED_RANKS" "${whole[@]}" env SRUN_CPUS_PER_TASK=1 rhomap run plain.json --launcher slurm -- where
    prints "$SCATTERED_RANKS" rhomap run plain.json --launcher slurm -- where
    ends_with 0 "${whole[@]}" rhomap verify plain.json --launcher slurm
    for mpi in openmpi4 openmpi5 mpich; do
        prints "$SCATTERED_RANKS" "${whole[@]}" with-mpi $mpi rhomap run plain.json -- where
    done

    # Cray MPICH makes the process in slot i the i-th rank of the file.
    place even $machine '9 0 8 1'
    ends_with 0 "${whole[@]}" sh -c "$(command_for even $machine cray Cray)"
    renumbered=$(sort "$RIG/out" | cut -d' ' -f2- | paste -d' ' <(tr , '\n' <even.cray) - | sort)
    [ "$renumbered" = $'0 n2 2,10\n1 n1 0,8\n2 n2 0,8\n3 n1 2,10' ] || fail "Cray's order gives $renumbered"
done

echo "MPI programs under srun"
mpi_where openmpi4
mpi_where mpich
for row in 'openmpi4 pmix' 'mpich pmi2'; do
    read -r mpi interface <<<"$row"
    prints "$SCATTERED_RANKS" "${whole[@]}" with-mpi "$mpi" rhomap run plain.json --launcher slurm \
        --launcher-arg --mpi="$interface" -- "where-$mpi"
done
place shared probed.toml '12 12 0'
prints $'0 n2 1,9\n1 n2 1,9\n2 n1 0,8' "${whole[@]}" rhomap run shared.json --launcher slurm --oversubscribe -- where
ends_with 7 "${whole[@]}" rhomap run plain.json --launcher slurm -- sh -c 'exit 7'

echo "A machine file in another order than Slurm's"
sed 's/n\[1-3\]/n3,n1,n2/' probed.toml >shuffled.toml
place shuffled shuffled.toml '4 8 9'
prints $'0 n3 1,9\n1 n1 0,8\n2 n1 2,10' "${whole[@]}" with-mpi mpich sh -c "$(command_for shuffled shuffled.toml hydra MPICH)"

echo "A job that holds part of its hosts"
part=(salloc --quiet --nodes=3 --ntasks-per-node=4)
ends_with failure "${part[@]}" rhomap run plain.json --launcher slurm -- where
says 'rank 3 is planned on CPUs 7,15, but the job holds only 0-1,8-9'
ends_with 1 "${part[@]}" rhomap verify plain.json --launcher slurm
says '2 of 5 ranks did not start as planned'

echo "A launcher that puts ranks on other hosts"
ends_with 1 "${whole[@]}" rhomap verify plain.json --launcher slurm --launcher-arg --nodelist=n1,n2,n2,n3,n1
says 'rank 0 started on n1, but is planned for n2'
