"""Process placement for heterogeneous clusters.

`plan(tasks, machine)` gives a `Plan` with `cost` and `slots`. In a matrix, row i sends to column j, and the two
directions of a pair add up. See `Job`.
"""

from rhomap._analysis import adjusted_rand_index, centrality, cluster, cut, layout, layout_svg, similarity, spectrum
from rhomap._capacity import Study, capacity
from rhomap._constraints import Constraint
from rhomap._errors import Error, InfeasibleError, InputError, NoneFoundError, NoPlacementError, RhomapWarning
from rhomap._job import Job
from rhomap._machine import Machine
from rhomap._native import VERSION, Stop
from rhomap._plan import Plan, Replan, Seat, Selection
from rhomap._planning import evaluate, plan, replan, select
from rhomap._record import Record

__version__ = VERSION

__all__ = [
    "Constraint",
    "Error",
    "InfeasibleError",
    "InputError",
    "Job",
    "Machine",
    "NoPlacementError",
    "NoneFoundError",
    "Plan",
    "Record",
    "Replan",
    "RhomapWarning",
    "Seat",
    "Selection",
    "Stop",
    "Study",
    "adjusted_rand_index",
    "capacity",
    "centrality",
    "cluster",
    "cut",
    "evaluate",
    "layout",
    "layout_svg",
    "plan",
    "replan",
    "select",
    "similarity",
    "spectrum",
]
