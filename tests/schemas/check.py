"""The JSON Schemas accept every example and fixture and all that $RHOMAP writes, and refuse what the readers refuse."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import tomllib
from jsonschema import Draft202012Validator


def validator(name):
    schema = json.loads(Path(f"schemas/{name}.schema.json").read_text())
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def rhomap(arguments, given="", check=True):
    command = [os.environ["RHOMAP"], "--quiet", *arguments.split()]
    return subprocess.run(command, input=given, capture_output=True, text=True, check=check)


def undescribed(value, schema, root):
    """The fields that the schema only tolerates."""
    if "$ref" in schema:
        schema = root["$defs"][schema["$ref"].rpartition("/")[2]]
    if isinstance(value, list):
        return {name for item in value for name in undescribed(item, schema.get("items", {}), root)}
    if not isinstance(value, dict) or "properties" not in schema:
        return set()
    known = schema["properties"]
    return (value.keys() - known).union(*(undescribed(value[key], known[key], root) for key in value.keys() & known))


def check_plans(plans):
    stored = json.loads(Path("tests/launch/fixtures/plan-v1.json").read_text())
    plans.validate(stored)
    for change in [{"version": 2}, {"placement": []}, {"placement": [stored["placement"][0] | {"cpus": []}]}]:
        assert not plans.is_valid(stored | change), change
        refusal = rhomap("run - --launcher slurm --dry-run -- true", json.dumps(stored | change), check=False)
        assert refusal.returncode == 2 and "standard input" in refusal.stderr, refusal

    tree, ring = "--machine topologies/mixed-tree.toml", "--pattern ring:12"
    previous = rhomap(f"plan {ring} {tree} --format json").stdout
    for arguments, given in [
        (f"plan configs/coupled-model.toml {tree}", ""),
        (f"plan configs/gpu-solver.toml {tree}", ""),
        (f"plan --pattern star:400 {tree} --time-per-load 1ms --objective time", ""),
        (f"plan {ring} --machine topologies/mixed-torus.toml --cpus-per-task 2", ""),
        (f"plan {ring} --machine topologies/mixed-dragonfly.toml", ""),
        (f"plan {ring} --machine tests/machines/files/node-x.xml --threads-per-core 2", ""),
        (f"eval {ring} {tree} --placement -", "0\n" * 12),
        (f"select {ring} {tree}", ""),
        (f"replan {ring} {tree} --previous - --exclude new1", previous),
    ]:
        plan = json.loads(rhomap(f"{arguments} --format json", given).stdout)
        plans.validate(plan)
        assert not (names := undescribed(plan, plans.schema, plans.schema)), (arguments, names)


def check_machines(machines):
    with tempfile.TemporaryDirectory() as folder:
        rhomap(f"init {folder}")
        paths = [*Path("topologies").glob("*.toml"), Path("tests/machines/files/version-1.toml")]
        for text in [path.read_text() for path in [*paths, Path(folder, "machine.toml")]] + [rhomap("probe").stdout]:
            machines.validate(tomllib.loads(text))

    differences = []
    for keys in MACHINE_KEYS.splitlines():
        text = "[[nodes]]\nhosts = 'n[1-2]'\n" + keys.replace("; ", "\n")
        text = (
            text if "cores" in keys.replace("reserved_cores", "") else text.replace("\n", "\ncores_per_socket = 2\n", 1)
        )
        read = rhomap("machine - --machine-format toml", text, check=False)
        if machines.is_valid(tomllib.loads(text)) != (read.returncode == 0):
            differences.append(f"{keys}: {read.stderr or 'only the reader accepts it'}")
    assert not differences, "\n".join(differences)


# Each line goes into a table of nodes. Some are right and some wrong, and the schema and the reader must agree on which.
MACHINE_KEYS = """\
memory = '64 GiB'
memory = '1e3MB'
memory = 64
memory = '64'
sockets = 0
sockets = 1.5
speed = 0
speed = 'fast'
cores = [{ cpus = [0, 2] }, { cpus = [1], speed = 2 }]
cores = [{ cpus = [] }]
cores = []
gpus = 2
gpus = [{ index = 0, numa = 0, name = 'A100' }]
gpus = -1
features = ['avx512']
features = 'avx512'
reserved_cores = '0'
reserved_cores = [0]
drained = 'n1'
drained = 1
slots = 1
slots = 0
nic_bandwidth = '100 Gbps'; nic_latency = '1 µs'
nic_bandwidth = '100 GB'
nic_latency = 1
colour = 'red'
[cost]; switch = 20
[cost]; switch = [20, 50]
[cost]; node = -1
[network]; torus = [2]
[network]; torus = []
[network]; torus = [2]; mesh = [2]
[network]; distances = [[0, 3], [3, 0]]
[network]; dragonfly = { groups = 2, routers_per_group = 1 }
[network]; dragonfly = { groups = 2 }
[network]; links = [{ ends = ['n1', 'n2'], hops = 2 }]
[network]; links = [{ ends = ['n1'] }]
"""

check_plans(validator("plan"))
check_machines(validator("machine"))
