#!/usr/bin/env bash
# Lints all Python in the repository, then installs the package as a user would and tests it.
set -euo pipefail
source .ci/lib.sh

need_python ruff==0.17.8 mypy==2.5.0 pytest numpy scipy networkx scipy-stubs types-networkx
export PATH=$TOOLS/python/bin:$PATH
ruff check .
ruff format --check .

# Unoptimised, as in the other steps that install it: a release build would compile faer once more.
MATURIN_PEP517_ARGS='--profile dev' pip install -q --disable-pip-version-check --force-reinstall --no-deps .
grep -q '^Tag: cp310-abi3-' "$TOOLS"/python/lib/*/site-packages/rhomap-*.dist-info/WHEEL

# Scripts import their neighbours, so each folder is checked by itself.
git ls-files '*.py' | grep -Ev '(^|/)tests/' | xargs dirname | sort -u | while read -r folder; do
    mypy --strict --no-error-summary "$folder"/*.py
done
python -m mypy.stubtest --concise rhomap._native
RHOMAP=${RHOMAP:-target/release/rhomap} pytest -q
