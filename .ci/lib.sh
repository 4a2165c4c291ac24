# Installs what a step needs, once. Sourced by .ci/run and its steps.

TOOLS=${TMPDIR:-/tmp}/rhomap-ci-tools
mkdir -p "$TOOLS"

# need_debian PACKAGE...
need_debian() {
    local installed
    installed=$(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>/dev/null | grep -cx installed || true)
    [ "$installed" -eq $# ] ||
        DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=900 install -y -qq --no-install-recommends "$@" >&2
}

# need_conda NAME PACKAGE...: the programs are then in $TOOLS/NAME/bin.
need_conda() {
    local prefix=$TOOLS/$1
    shift
    [ -e "$prefix/ready" ] && return
    rm -rf "$prefix"
    micromamba create -y -q -p "$prefix" -c conda-forge "$@" >&2
    touch "$prefix/ready"
}

# need_python PACKAGE...: the interpreter and programs are then in $TOOLS/python/bin.
need_python() {
    [ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"
    "$TOOLS/python/bin/pip" install -q --disable-pip-version-check "$@" >&2
}
