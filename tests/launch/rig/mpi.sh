# Every MPI's launcher puts ranks where the plan says, on hosts whose logical and OS numbers differ.
source tests/launch/rig/common.sh

# Sockets hold 2 GPUs each, and each rank has 2 cores.
sed '$a gpus = 4' counted.toml >gpus.toml
printf 'pattern = "ring:3"\ncpus_per_task = 2\ngpus_per_task = 1\n' >gpus-job.toml
rhomap -q plan gpus-job.toml --machine gpus.toml --hosts n2 --output gpus.json
GPU_RANKS=$(sed -n 's/.*"task":\([0-9]*\).*"gpus":\[\([0-9]\)\].*/\1 \2/p' gpus.json)
[ "$(cut -d' ' -f2 <<<"$GPU_RANKS" | sort -u | wc -l)" = 3 ]

rhomap -q plan --pattern ring:2 --machine probed.toml --hosts n3 --cpus-per-task 4 --output wide.json

for row in 'openmpi4 rankfile Open MPI 4' 'openmpi5 rankfile Open MPI 5' 'mpich hydra MPICH' 'intel intel Intel MPI'; do
    read -r mpi format title <<<"$row"
    echo "$title"
    program=where
    [ "$mpi" = intel ] || { mpi_where "$mpi" && program=where-$mpi; }

    for machine in probed.toml counted.toml; do
        place plain $machine "$SCATTERED"
        prints "$SCATTERED_RANKS" with-mpi "$mpi" sh -c "$(command_for plain $machine "$format" "$title")"
        prints "$SCATTERED_RANKS" with-mpi "$mpi" rhomap run plain.json -- where
        ends_with 0 with-mpi "$mpi" rhomap verify plain.json
        says "$title started 5 ranks as planned"

        place threads $machine '1 24 0 47' --threads-per-core 2
        prints $'0 n1 8\n1 n2 1\n2 n1 0\n3 n3 15' with-mpi "$mpi" rhomap run threads.json -- where
    done
    prints "$SCATTERED_RANKS" with-mpi "$mpi" rhomap run plain.json -- $program
    prints "$SCATTERED_RANKS" with-mpi "$mpi" sh -c "$(with-mpi "$mpi" rhomap run plain.json --dry-run -- where)"
    rm -r .rhomap_*

    prints $'0 n3 0,2,4,6,8,10,12,14\n1 n3 1,3,5,7,9,11,13,15' with-mpi "$mpi" rhomap run wide.json -- where
    prints $'4\n4' env OMP_NUM_THREADS=4 with-mpi "$mpi" rhomap run wide.json -- printenv OMP_NUM_THREADS
    prints "$GPU_RANKS" with-mpi "$mpi" rhomap run gpus.json -- \
        sh -c 'echo "${OMPI_COMM_WORLD_RANK:-$PMI_RANK} $CUDA_VISIBLE_DEVICES"'

    place shared probed.toml '12 12 0'
    ends_with 2 with-mpi "$mpi" rhomap run shared.json -- where
    prints $'0 n2 1,9\n1 n2 1,9\n2 n1 0,8' with-mpi "$mpi" rhomap run shared.json --oversubscribe -- where

    # Arguments arrive as they were given, from a folder whose name is shell code.
    place one probed.toml '9 10'
    odd='a b;$(touch pwned)"'"'"':,'
    mkdir -p "$odd"
    words=('two words' '$(touch pwned)' '"' "'" -np 7 --mca pml x -- '*')
    wanted=$(printf '[%s]' "${words[@]}")
    (cd "$odd" && prints "$wanted"$'\n'"$wanted" with-mpi "$mpi" rhomap run ../one.json -- \
        sh -c 'echo "$(printf "[%s]" "$@")"' - "${words[@]}")
    [ -z "$(find . -name pwned -o -name '.rhomap_*')" ] || fail "a launch left files behind"

    ends_with 7 with-mpi "$mpi" rhomap run one.json -- sh -c 'exit 7'

    # However rhomap is ended, no rank outlives it for long.
    for signal in TERM KILL; do
        with-mpi "$mpi" rhomap run one.json -- sleep 987 >"$RIG/out" 2>"$RIG/err" &
        timeout 200 sh -c 'until [ "$(pgrep -cfx "sleep 987")" = 2 ]; do sleep 0.1; done' || fail "the ranks did not start"
        kill -$signal $!
        { wait $!; } 2>/dev/null || true
        ends_with 0 sh -c 'while pgrep -fx "sleep 987"; do sleep 0.1; done'
        [ $signal = KILL ] || [ -z "$(find . -name '.rhomap_*')" ] || fail "a signal left files behind"
    done
    rm -r .rhomap_*
done

echo "A cgroup renumbers Open MPI's slots"
lstopo-no-graphics -i "$RIG/topology/n1.xml" --allow 0xfafa --disallowed -f "$RIG/topology/n2.xml"
sed 's/n1.xml/n2.xml/; s/n\[1-3\]/n2/' probed.toml >confined.toml
place confined confined.toml '0 2'
place unaware probed.toml '8 0'
for mpi in openmpi4 openmpi5; do
    prints $'0 n2 4,12\n1 n2 1,9' with-mpi $mpi rhomap run confined.json -- where
    prints $'0 n2 4,12\n1 n1 0,8' with-mpi $mpi rhomap run unaware.json --unchecked -- where
    ends_with failure with-mpi $mpi rhomap run unaware.json -- where
    says 'rank 0 is bound to CPUs 4,12, but planned on 0,8'
    ends_with 1 with-mpi $mpi rhomap verify unaware.json
    says '1 of 2 ranks did not start as planned'
done
place confined counted.toml '8 10'
prints $'0 n2 4,12\n1 n2 1,9' with-mpi mpich rhomap run confined.json -- where
