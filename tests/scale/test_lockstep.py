"""Threads that share their passes."""

from threading import Lock

import pytest
from helpers import Apart, tiny_budget

from statwright.core.errors import StatwrightError
from statwright.engine.disk import Disk
from statwright.engine.in_step import sharing_passes
from statwright.engine.lockstep import Lockstep
from statwright.engine.parts import Parts


def test_each_round_serves_every_thread_that_still_asks():
    rounds = []
    threads = Lockstep(lambda asked: rounds.append(sorted(asked)))
    found = threads.map(lambda n: len([threads.ask(n) for _ in range(n)]), [3, 0, 1, 2], 4)
    assert (found, rounds) == ([3, 0, 1, 2], [[1, 2, 3], [2, 3], [3]])


def test_a_lock_that_a_sleeper_holds_does_not_hang_the_others():
    threads, lock = Lockstep(lambda _: None, patience=0.01), Lock()

    def locked(n):
        with lock:
            threads.ask(n)
        return n

    assert threads.map(locked, range(3), 3) == [0, 1, 2]


def test_a_failed_pass_stops_the_threads_and_is_raised():
    threads = Lockstep(lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        threads.map(threads.ask, range(9), 4)


def test_nested_maps_share_one_pass():
    parts = Parts.made(disk := Apart(tiny_budget()), 4, lambda at: at).stored()
    disk.passes = 0

    def multiple(k):
        return parts.map(lambda value: k * value).reduce(lambda a, b: a + b)

    found = sharing_passes(lambda some: sharing_passes(multiple, some, 8), [[1, 2], [3, 4]], 8)
    assert (found, disk.passes) == ([[6, 12], [18, 24]], 1)


def test_a_refusal_reaches_only_the_thread_that_caused_it():
    parts = Parts.made(Disk(tiny_budget()), 2, lambda at: at)

    def refusing(_):
        raise StatwrightError("No room.")

    def attempted(step):
        try:
            return parts.map(step).gather()
        except StatwrightError as error:
            return str(error)

    assert sharing_passes(attempted, [str, refusing], 2) == [["0", "1"], "No room."]
