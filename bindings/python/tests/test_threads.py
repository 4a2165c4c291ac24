"""The GIL, Ctrl-C, deadlines and sharing."""

import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import rhomap


@pytest.fixture(scope="module")
def long_job():
    """Far more work under the strong preset than a test would wait for."""
    return rhomap.Job.from_edges(*np.random.default_rng(0).integers(50_000, size=(2, 300_000)))


def test_another_thread_runs_and_can_cancel(long_job, machine):
    stop = rhomap.Stop()
    threading.Timer(0.1, stop.cancel).start()
    plan = rhomap.plan(long_job, machine, preset="strong", stop=stop)
    assert stop.is_cancelled, "the timer could only run without the GIL held"
    assert np.bincount(plan.slots).max() <= 1.03 * len(long_job) / 16


def test_a_deadline_gives_a_valid_plan(long_job, machine):
    plan = rhomap.plan(long_job, machine, preset="strong", deadline="0 ms")
    assert np.bincount(plan.slots).max() <= 1.03 * len(long_job) / 16


def test_ctrl_c_interrupts_the_search_itself(long_job, machine, pairs):
    stop = rhomap.Stop()
    # A background job starts with the signal ignored.
    former = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        rhomap.plan(long_job, machine, preset="strong", stop=stop)
    signal.signal(signal.SIGINT, former)
    assert stop.is_cancelled, "the signal was only seen after the search"
    assert rhomap.plan(pairs, machine).cost == 208


def test_threads_share_a_job_and_a_machine(machine):
    job = rhomap.Job.from_edges(*np.random.default_rng(0).integers(200, size=(2, 900)))
    with ThreadPoolExecutor(4) as pool:
        plans = list(pool.map(lambda threads: rhomap.plan(job, machine, preset="fast", threads=threads), [1, 2, 3, 1]))
    assert all(np.array_equal(plan.slots, plans[0].slots) for plan in plans)
