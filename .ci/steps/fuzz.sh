#!/usr/bin/env bash
# The fuzzer is a workspace of its own, so nothing else keeps it formatted and compiling.
set -euo pipefail

cp Cargo.lock fuzz/
cargo fmt --manifest-path fuzz/Cargo.toml --check
cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --no-default-features --examples -- -D warnings
