import pytest

import statwright as sw
from statwright.core import budget
from statwright.core.budget import Budget, bytes_in, container_limits


@pytest.mark.parametrize(
    ("typed", "n_bytes"),
    [
        ("1GB", 10**9),
        (" 1.5 gb ", 15 * 10**8),
        ("1,5G", 15 * 10**8),
        ("1,500MB", 15 * 10**8),
        ("512MiB", 2**29),
        (3 * 10**8, 3 * 10**8),
    ],
)
def test_sizes_as_people_type_them(typed, n_bytes):
    assert bytes_in(typed) == n_bytes


@pytest.mark.parametrize("typed", ["500", "lots", "-1GB", "0GB", "10kB", 4, True])
def test_a_size_without_meaning_is_refused(typed):
    with pytest.raises(sw.StatwrightError, match="`memory` takes a size"):
        bytes_in(typed)


def system(root, groups, limits):
    for path, text in {"proc/self/cgroup": groups, **limits}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return root


def test_the_limits_of_a_control_group_and_its_parents(tmp_path):
    limits = {"sys/fs/cgroup/a/b/memory.max": "max\n", "sys/fs/cgroup/a/memory.max": "2000\n"}
    assert list(container_limits(system(tmp_path, "0::/a/b\n", limits))) == [2000]


def test_a_container_that_sees_only_its_own_group(tmp_path):
    limits = {"sys/fs/cgroup/memory/memory.limit_in_bytes": "3000\n"}
    groups = "5:cpu,cpuacct:/docker/abc\n4:memory:/docker/abc\n"
    assert list(container_limits(system(tmp_path, groups, limits))) == [3000]


def test_a_system_without_control_groups(tmp_path):
    assert not list(container_limits(tmp_path))


def test_the_default_follows_the_container(monkeypatch):
    monkeypatch.setattr(budget, "container_limits", lambda: [400_000_000])
    assert Budget.of(None).total == 300_000_000
