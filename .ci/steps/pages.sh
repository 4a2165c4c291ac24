#!/usr/bin/env bash
# Opens the HTML pages in headless Chromium, in light and dark, wide and narrow. SCREENSHOTS names a folder to keep.
set -euo pipefail
source .ci/lib.sh
need_debian chromium fonts-dejavu-core
need_python playwright

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$TOOLS/python/bin/python" tests/pages/browser.py "${RHOMAP:-target/release/rhomap}" "${SCREENSHOTS:-$scratch}"
