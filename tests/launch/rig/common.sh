# Shared by the scripts of this folder, which run inside .ci/rig/run with $RHOMAP set.
set -euo pipefail
ROOT=$PWD
ln -s "$RHOMAP" "$RIG/bin/rhomap"
mkdir "$RIG/work"
cd "$RIG/work"

fail() {
    echo "FAILED: $*" >&2
    cat "$RIG/out" "$RIG/err" >&2
    exit 1
}

# ends_with STATUS COMMAND...: runs COMMAND, with its output in $RIG/out and $RIG/err. STATUS may be `failure`.
ends_with() {
    local wanted=$1 status=0
    shift
    timeout --kill-after=10 200 "$@" >"$RIG/out" 2>"$RIG/err" </dev/null || status=$?
    [ "$wanted" = $status ] || [[ $wanted == failure && $status != 0 && $status != 124 && $status != 137 ]] || fail "status $status of: $*"
}

# prints LINES COMMAND...: COMMAND succeeds and prints LINES, in any order.
prints() {
    local wanted=$1
    shift
    ends_with 0 "$@"
    [ "$(sort "$RIG/out")" = "$(sort <<<"$wanted")" ] || fail "$*: expected"$'\n'"$wanted"$'\n'but got
}

# says TEXT: the last command's standard error holds TEXT.
says() { grep -qF -- "$1" "$RIG/err" || fail "expected the message: $1"; }

# place NAME MACHINE 'SLOT...' [OPTION...]: writes NAME.json for a ring of ranks on these slots.
place() {
    local name=$1 machine=$2
    tr ' ' '\n' <<<"$3" >"$name.map"
    shift 3
    awk '{print NR - 1 "," NR % n ",1"}' n="$(wc -l <"$name.map")" "$name.map" | sed '1i source,target,bytes' >"$name.csv"
    rhomap -q eval "$name.csv" --machine "$machine" --placement "$name.map" --output "$name.json" "$@"
}

# command_for NAME MACHINE FORMAT TITLE [OPTION...]: writes the launcher's file, and prints its command for `where`.
command_for() {
    local name=$1 machine=$2 format=$3 title=$4
    shift 4
    rhomap eval "$name.csv" --machine "$machine" --placement "$name.map" --format "$format" --output "$name.$format" "$@" 2>&1 |
        sed -n "/^Launch with $title/{n;s|\./app|where|p}"
}

# mpi_where MPI: builds a `where` that asks this MPI for its rank.
mpi_where() { with-mpi "$1" mpicc -DWITH_MPI -Wl,-rpath,"$RIG_TOOLS/$1/lib" -o "$RIG/bin/where-$1" "$RIG_SOURCE/where.c"; }

# Node X, as lstopo sees it and by its counts alone. Either way these ranks must get these OS CPUs.
printf '[[nodes]]\nhosts = "n[1-3]"\nhwloc = "%s"\n' "$RIG/topology/n1.xml" >probed.toml
printf '[[nodes]]\nhosts = "n[1-3]"\nsockets = 2\ncores_per_socket = 4\nthreads_per_core = 2\n' >counted.toml
SCATTERED='12 0 8 23 1'
SCATTERED_RANKS='0 n2 1,9
1 n1 0,8
2 n2 0,8
3 n3 7,15
4 n1 2,10'
