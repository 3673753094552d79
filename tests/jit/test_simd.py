import os
import platform
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from ruisui.jit import simd
from ruisui.jit.simd import LANES

TESTS = Path(__file__).parent.parent
KERNEL_TESTS = [
    "training/test_kernels.py",
    "training/test_sharing.py",
    "training/test_counting.py::test_svd_equals_scikit_learns",
    "formal/test_patterns.py",
    "tagging/test_paths.py::test_viterbi_equals_enumeration",
    "tagging/test_paths.py::test_training_and_tagging_run_one_network_and_sentences_stay_apart[sentence]",
    "tagging/test_paths.py::test_training_and_tagging_look_up_the_same",
]


@numba.njit
def exercise(rows, narrow, out):
    four = simd.address(rows, 0), simd.address(rows, 1), simd.address(rows, 2), simd.address(rows, 3)
    block, one = simd.load(four, LANES), simd.load(simd.address(rows, 4), 0)
    simd.store(simd.address(out, 0), 0, simd.accumulate(one, block * one))
    simd.store(simd.address(out, 1), 0, simd.if_negative(one, (2.0 - one) / 4.0, one * one))
    simd.store_sums(simd.address(out, 2), 1, block)
    simd.store(simd.address(out, 3), 0, simd.accumulate(simd.zero(), simd.spread(four[0], 2) * block))
    twice = simd.address(out, 4), simd.address(out, 4), simd.address(out, 5), simd.address(out, 4)
    simd.add_to(twice, 0, block)
    simd.prefetch(four[0], 64)
    simd.store_narrow(simd.address(narrow, 1), LANES, simd.load_narrow(simd.address(narrow, 0), 0) + one)
    return simd.total(one)


@pytest.mark.parametrize("seed", range(5))
def test_instructions_equal_plain_arithmetic(seed):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(5, 2 * LANES)).astype(np.float32)
    narrow = random.normal(size=(2, 2 * LANES)).astype(simd.NARROW)
    out = np.zeros((6, LANES), np.float32)
    total = exercise(rows, narrow.view(np.uint8), out)

    block, one = rows[:4, LANES:], rows[4, :LANES]
    sums = np.zeros(LANES)
    sums[1:5] = block.sum(axis=1)
    choice = np.where(one < 0, (2 - one) / 4, one**2)
    expected = [
        one + block.sum(axis=0) * one,
        choice,
        sums,
        rows[0, 2:6] @ block,
        block[[0, 1, 3]].sum(axis=0),
        block[2],
    ]
    np.testing.assert_allclose(out, expected, atol=1e-5)
    np.testing.assert_array_equal(narrow[1, LANES:], (narrow[0, :LANES] + one).astype(simd.NARROW))
    assert total == pytest.approx(one.sum(), abs=1e-5)


@pytest.mark.parametrize(("dim", "dtype"), [(1, np.float32), (300, np.float32), (300, np.float16), (512, np.float32)])
def test_rows_start_on_cache_lines(dim, dtype):
    matrix = simd.aligned_rows(7, dim, dtype)
    assert matrix.shape[1] >= dim
    assert {row.ctypes.data % 64 for row in matrix} == {0}
    assert matrix.strides[0] % 2048


@pytest.mark.skipif(platform.machine() != "x86_64", reason="these are x86 processors")
@pytest.mark.parametrize(
    "settings",
    [
        {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+f16c"},
        {"NUMBA_CPU_NAME": "generic", "NUMBA_BOUNDSCHECK": "1"},
    ],
    ids=["avx2", "no extensions, with bounds checks"],
)
def test_kernels_are_right_on_other_processors(settings, tmp_path):
    files = [f"{TESTS}/{name}" for name in KERNEL_TESTS]
    environment = os.environ | settings | {"NUMBA_CACHE_DIR": str(tmp_path)}
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *files], env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
