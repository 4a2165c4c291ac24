import json
import os
import subprocess

import pytest
import rhomap

CLUSTER = """
[cost]
socket = 1
node = 4
switch = [20, 50]

[[nodes]]
hosts = "a[1-2]"
switch = "top/a"
sockets = 2
cores_per_socket = 2
memory = "8 GiB"

[[nodes]]
hosts = "b[1-2]"
switch = "top/b"
sockets = 2
cores_per_socket = 2
memory = "8 GiB"
gpus = 2
features = ["fast"]
"""


@pytest.fixture(scope="session")
def machine():
    return rhomap.Machine.parse(CLUSTER)


@pytest.fixture
def pairs():
    """Tasks 0 and 2 talk much, as do 1 and 3. The best cost is 100 + 100 + 2 × 4."""
    return [[0, 1, 60, 0], [0, 0, 0, 100], [40, 0, 0, 1], [0, 0, 0, 0]]


@pytest.fixture(scope="session")
def command():
    """The command line's JSON."""

    def run(*arguments):
        program = os.environ.get("RHOMAP", "target/release/rhomap")
        return json.loads(subprocess.check_output([program, *map(str, arguments), "-q", "--format", "json"]))

    return run
