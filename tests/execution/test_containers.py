"""What a container withholds: cores, and a folder to write in."""

import os
import subprocess
import sys

import pytest

from textcomb.execution import choice

V1 = "cpu,cpuacct"


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [1.5]),
        ("0::/", {"cpu.max": "max 100000"}, []),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, [0.5]),
        (
            f"5:memory:/x\n4:{V1}:/x",
            {f"{V1}/cpu.cfs_quota_us": "200000", f"{V1}/cpu.cfs_period_us": "100000"},
            [2],
        ),
        (f"4:{V1}:/", {f"{V1}/cpu.cfs_quota_us": "-1", f"{V1}/cpu.cfs_period_us": "100000"}, []),
    ],
)
def test_cpu_quotas_are_read_from_either_layout(saved, tmp_path, groups, files, quotas):
    saved("proc/self/cgroup", f"{groups}\n")
    for name, text in files.items():
        saved(f"sys/fs/cgroup/{name}", f"{text}\n")
    assert list(choice.cpu_quotas(tmp_path)) == quotas


def test_a_quota_limits_the_default_threads_and_slots(monkeypatch):
    monkeypatch.setattr(choice, "cpu_quotas", lambda root: [8, 0.5])
    assert choice.available_cores() == 1


def test_kernels_run_with_no_folder_for_their_cache(saved):
    program = "from textcomb_workers.numerics.jit import kernel\n@kernel\ndef two(): return 2\nprint(two())"
    blocked = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(saved("file", "")),
    }
    ran = subprocess.run(
        [sys.executable, saved("program.py", program)], env=os.environ | blocked, capture_output=True
    )
    assert ran.stdout.strip() == b"2", ran.stderr
