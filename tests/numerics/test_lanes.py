import numba
import numpy as np
import pytest

from textcomb_workers.numerics import lanes
from textcomb_workers.numerics.lanes import add_codes, in_order, load, minimum, store, zero_sums

HERE = lanes._x86()
RUNNABLE = [None, *(x86 for x86 in lanes._X86_BY_FEATURE.values() if HERE and x86.width <= HERE.width)]


@pytest.mark.parametrize("x86", RUNNABLE, ids=lambda x86: f"{x86.width} bytes" if x86 else "any CPU")
def test_integer_lanes_are_alike_with_every_set_of_instructions(monkeypatch, x86):
    monkeypatch.setattr(lanes, "_x86", lambda: x86)

    @numba.njit
    def run(codes, words, out):
        sums = add_codes(codes, 0, 128, zero_sums(128), np.uint32(0x40054005))
        store(out, 0, in_order(add_codes(codes, 256, 0, sums, np.uint32(0x00110011))))
        left, right = load(words, 0, 64), load(words, 64, 64)
        store(out, 128, minimum(left, 50_000) * 40_000 + right)
        return left >= right

    random = np.random.default_rng(0)
    codes, words = random.integers(0, 256, (3, 128)), random.integers(0, 1 << 16, (2, 64))
    out = np.zeros(192, np.uint16)
    bits = run(codes.astype(np.uint8), words.astype(np.uint16), out)
    assert np.array_equal(out[:128], [5, 64, 17] @ codes)
    assert np.array_equal(out[128:], ((words[0].clip(max=50_000) * 40_000 >> 16) + words[1]).clip(max=0xFFFF))
    assert [bool(bits >> lane & 1) for lane in range(64)] == (words[0] >= words[1]).tolist()
