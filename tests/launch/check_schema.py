"""The stored plan and the plans that $RHOMAP writes fit the schema, and faulty ones do not."""

import json
import os
import subprocess
from pathlib import Path

from jsonschema import Draft202012Validator

schema = json.loads(Path("schemas/plan.schema.json").read_text())
Draft202012Validator.check_schema(schema)
validator = Draft202012Validator(schema)

stored = json.loads(Path("tests/launch/fixtures/plan-v1.json").read_text())
validator.validate(stored)
assert not validator.is_valid(stored | {"version": 2})
assert not validator.is_valid(stored | {"placement": [stored["placement"][0] | {"cpus": []}]})

for arguments in [
    "configs/coupled-model.toml --machine topologies/mixed-tree.toml",
    "--pattern ring:12 --machine topologies/mixed-torus.toml --cpus-per-task 2",
    "--pattern ring:12 --machine tests/machines/files/node-x.xml --threads-per-core 2",
]:
    output = subprocess.check_output([os.environ["RHOMAP"], "--quiet", "plan", "--format", "json", *arguments.split()])
    validator.validate(json.loads(output))
