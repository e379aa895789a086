from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from statwright.engine.spark import fusing
from statwright.engine.spark.fusing import Fuser


def asked_together(fuser, requests):
    barrier = Barrier(len(requests))

    def ask(request):
        barrier.wait()
        return fuser.ask(request % 2, request)

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(ask, requests))


def test_requests_under_one_key_share_a_run(monkeypatch):
    monkeypatch.setattr(fusing, "_LULL", 0.3)
    runs = []
    fuser = Fuser(lambda requests: runs.append(sorted(requests)) or [r * 10 for r in requests])
    assert asked_together(fuser, range(6)) == [0, 10, 20, 30, 40, 50]
    assert sorted(runs) == [[0, 2, 4], [1, 3, 5]]


def test_a_failure_reaches_every_thread():
    with pytest.raises(ZeroDivisionError):
        asked_together(Fuser(lambda requests: [1 / 0]), range(4))
