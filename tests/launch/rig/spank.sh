# The SPANK plugin $PLUGIN under real Slurm.
source tests/launch/rig/common.sh
mkdir "$RIG/slurm"
cp "$PLUGIN" "$RIG/slurm/rhomap.so"
echo "required $RIG/slurm/rhomap.so" >"$RIG/slurm/plugstack.conf"
start-slurm
whole=(salloc --quiet --nodes=3 --ntasks=5 --exclusive)

ends_with 0 srun --help
grep -q -- --rhomap=PLAN "$RIG/out" || fail "srun does not offer the option"
prints '0 n1 0,8' srun --nodelist=n1 --cpu-bind=cores where

for machine in probed.toml counted.toml; do
    place plain $machine "$SCATTERED"
    prints "$SCATTERED_RANKS" "${whole[@]}" srun --rhomap=plain.json where
done
prints "$SCATTERED_RANKS" "${whole[@]}" srun --rhomap=plain.json --cpu-bind=map_cpu:0,2 where
prints "$SCATTERED_RANKS" srun --exclusive --rhomap=plain.json where
ends_with 1 "${whole[@]}" srun --rhomap=plain.json printenv SLURM_HOSTFILE

sed 's/"cpus":\[\([0-9]\)[0-9,]*\]/&,"gpus":[\1]/' plain.json >gpus.json
prints $'0 4\n1 0\n2 0\n3 7\n4 1' "${whole[@]}" srun --rhomap=gpus.json sh -c 'echo $SLURM_PROCID $CUDA_VISIBLE_DEVICES'

echo "Steps that do not match the plan"
ends_with failure "${whole[@]}" srun --rhomap=plain.json --ntasks=5 --nodelist='n[1-3]' where
says 'rhomap: task 0 started on n1, but is planned for n2'
ends_with failure "${whole[@]}" srun --rhomap=plain.json --ntasks=4 where
says 'rhomap: the step has 4 tasks, but the plan has 5'
ends_with failure salloc --quiet --nodes=3 --ntasks-per-node=4 srun --rhomap=plain.json --ntasks=5 where
says 'rhomap: task 3 is planned on CPUs 7,15, but the job holds only 0-1,8-9'
! grep -q '^3 ' "$RIG/out" || fail "task 3 ran outside the job's CPUs"
echo '{"version": 1, "placement": [' >cut.json
ends_with failure srun --rhomap=cut.json where
says 'rhomap: cut.json:2: EOF'

echo "A plan that only root may read"
install -m 600 plain.json secret.json
prints "$SCATTERED_RANKS" srun --uid=nobody --exclusive --rhomap=plain.json where
ends_with failure srun --uid=nobody --exclusive --rhomap=secret.json where
says 'rhomap: secret.json: Permission denied'

echo "The worked batch script, beside a job that holds the first core of each host"
sbatch --quiet --nodes=3 --output=/dev/null --wrap 'sleep 600'
printf 'source,target,bytes\n0,3,9\n1,4,9\n2,5,9\n0,1,1\n' >pairs.csv
ends_with 0 sbatch --wait --output=job.out --error=job.err "$ROOT/bindings/spank/job.sbatch" pairs.csv where
planned=$(sed -n 's/.*"task":\([0-9]\).*"host":"\(n.\)".*"cpus":\[\([0-9,]*\)\].*/\1 \2 \3/p' plan-*.json)
prints "$planned" cat job.out
[ "$(cut -d' ' -f2- job.out | sort -u | grep -cv ' 0,8$')" = 6 ] || fail "six cores of its own: $(cat job.out)"
prints "$(head -3 <<<"$planned" | cut -d' ' -f2)" sh -c 'sort job.out | tail -3 | cut -d" " -f2'

ends_with 0 sinfo --noheader --states=drain,down --format=%N
[ ! -s "$RIG/out" ] || fail "failed steps drained hosts"
