#!/usr/bin/env bash
# The C interface as it is installed: its header, both libraries, valgrind, and the MPI example on three hosts.
set -euo pipefail
source .ci/lib.sh

need_debian gcc g++ libc6-dev make pkg-config valgrind openmpi-bin libopenmpi-dev
# Debian's cbindgen is too old for Rust 2024.
[ -x "$TOOLS/cbindgen/bin/cbindgen" ] || cargo install -q --debug --locked --root "$TOOLS/cbindgen" cbindgen@0.29.4
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

PATH=$TOOLS/cbindgen/bin:$PATH make -s -C bindings/c header HEADER="$out/rhomap.h"
diff -u bindings/c/include/rhomap.h "$out/rhomap.h" || { echo "run: make -C bindings/c header" >&2 && exit 1; }
cargo test --locked -q --package rhomap-c
[ -n "${BUILT:-}" ] || make -s -C bindings/c
make -s -C bindings/c install PREFIX="$out"
export PKG_CONFIG_PATH=$out/lib/pkgconfig
read -ra shared <<<"$(pkg-config --cflags --libs rhomap) -Wl,-rpath,$out/lib -lm"
read -ra static <<<"$(pkg-config --cflags --libs --static rhomap | sed 's/-lrhomap/-l:librhomap.a/')"
strict=(-g -pthread -Wall -Wextra -Werror -pedantic)

g++ -fsyntax-only -x c++ "${strict[@]}" bindings/c/include/rhomap.h
if nm -D --defined-only "$out/lib/librhomap.so" | grep -v ' rhomap_'; then
    echo "the library exports other names" >&2 && exit 1
fi
for test in calls random_calls; do
    gcc -std=c99 "${strict[@]}" -o "$out/$test" bindings/c/tests/$test.c "${shared[@]}"
done
checked() { valgrind -q --error-exitcode=1 --leak-check=full --suppressions=bindings/c/tests/valgrind.supp "$@"; }
checked "$out/calls" "$out/scratch"
checked "$out/random_calls" 1 1500
for seed in 2 3 4; do "$out/random_calls" $seed 20000; done

gcc -std=c99 "${strict[@]}" -o "$out/plan" bindings/c/examples/plan.c "${static[@]}"
inputs=(configs/lammps-rcb-240.csv topologies/mixed-tree.toml)
ours=$("$out/plan" "${inputs[@]}" | sed -n 's/^cost //p')
"${RHOMAP:-target/release/rhomap}" plan -q "${inputs[0]}" --machine "${inputs[1]}" --format json |
    python3 -c 'import json, sys; assert json.load(sys.stdin)["cost"] == float(sys.argv[1])' "$ours"

mpicc -std=c99 "${strict[@]}" -o "$out/reorder" bindings/c/examples/reorder.c "${shared[@]}"
# With a column of the grid on each host, only the 12 messages of 10 bytes cross.
.ci/rig/run openmpi4 -- with-mpi openmpi4 mpirun --host n1:4,n2:4,n3:4 --bind-to none -n 12 "$out/reorder" |
    diff - <(echo 'bytes between hosts: 9040 before, 120 after')
