"""What a job asks of a machine."""

from collections.abc import Callable, Hashable, Iterable
from typing import Any, Literal, TypedDict

from rhomap import _native
from rhomap._errors import InputError

Scope = Literal["numa", "socket", "host", "switch"]


class Constraint(TypedDict, total=False):
    """What some tasks need, or all if `tasks` is left out. No plan breaks one.

    `memory` is in bytes, or text such as "4 GiB". `hosts` is a Slurm hostlist or a list of names.
    """

    tasks: Iterable[Hashable]
    cpus: int
    memory: float | str
    spill: bool
    gpus: int
    features: str | Iterable[str]
    hosts: str | Iterable[str]
    core: int
    together: Scope
    apart: Scope


def plain(constraint: Constraint, index_of: Callable[[Hashable], int]) -> dict[str, Any]:
    """With tasks as indices, memory in bytes, and each host by its name."""
    fields: dict[str, Any] = {key: value for key, value in dict(constraint).items() if value is not None}
    if "tasks" in fields:
        tasks = fields["tasks"]
        fields["tasks"] = [index_of(task) for task in ([tasks] if isinstance(tasks, str | int) else tasks)]
    if "memory" in fields:
        memory = fields["memory"]
        fields["memory"] = round(_native.bytes_in("memory", memory) if isinstance(memory, str) else memory)
    if "features" in fields:
        features = fields["features"]
        fields["features"] = [name.strip() for name in (features.split(",") if isinstance(features, str) else features)]
    if "hosts" in fields:
        fields["hosts"] = _native.expand_hostlist(hostlist(fields["hosts"]))
        if not fields["hosts"]:
            raise InputError("a constraint's hosts name no host")
    return fields


def hostlist(hosts: str | Iterable[str]) -> str:
    return hosts if isinstance(hosts, str) else ",".join(hosts)
