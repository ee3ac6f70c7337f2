import subprocess
import sys

from tests.conftest import TICKETS

# Prints each kernel that users' first calls need and the warm-up did not reach.
FIRST_CALLS = """
import gc, sys
from numba.core.dispatcher import Dispatcher
from textcomb_workers.warmup import warm_up
import textcomb

def compiled():
    kernels = [item for item in gc.get_objects() if issubclass(type(item), Dispatcher)]
    return {(one.__name__, str(types)) for one in kernels for types in one.signatures}

warm_up()
warm = compiled()
assert len(warm) > 20
textcomb.run(sys.argv[1]).save(sys.argv[2])
result = textcomb.load(sys.argv[2])
new = ["<p>my parcl is late</p>", "> quoted\\nthe card was chargd twice, see https://example.com"]
result.assign(new[:1]), result.assign(new * 20), result.similar(new[1]), result.update(new), result.tag()
print(*compiled() - warm)
"""


def test_the_build_compiles_every_kernel_of_the_usual_calls(tmp_path):
    missed = subprocess.check_output(
        [sys.executable, "-c", FIRST_CALLS, TICKETS, tmp_path / "out"], text=True
    )
    assert not missed.strip()
