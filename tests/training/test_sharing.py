import ctypes

import numpy as np
import pytest

from ruisui.jit import simd
from ruisui.training.changes import Change
from ruisui.training.claims import Claims
from ruisui.training.sharing import Borrower


def rows_at(borrower, rows, matrix):
    addresses = borrower.addresses(np.array(rows, np.int32))
    return [
        np.frombuffer((ctypes.c_char * matrix.strides[0]).from_address(a), matrix.dtype) for a in addresses.tolist()
    ]


def borrowing(matrix, rows):
    borrower = Borrower(matrix, np.full(max(rows) + 1, -1, np.int32))
    borrower.borrow(np.array(rows, np.int32))
    return borrower


@pytest.fixture(params=[np.float32, simd.NARROW], ids=["inputs", "outputs"])
def matrix(request):
    matrix = simd.aligned_rows(30, 40, request.param)
    matrix[:] = np.random.default_rng(0).integers(-8, 8, matrix.shape)
    return matrix


def test_borrowed_rows_change_only_when_given_back(matrix):
    start, borrower = matrix.copy(), borrowing(matrix, [1, 2])
    for row in rows_at(borrower, [1, 4, 1, 2, 0], matrix):
        row += 1
    assert (matrix - start)[:5, 0].tolist() == [1, 0, 0, 0, 1]
    borrower.give_back()
    assert (matrix - start)[:5, -1].tolist() == [1, 2, 1, 0, 1]
    borrower.borrow(np.array([2], np.int32))
    matrix[1] = 7
    assert (rows_at(borrower, [1], matrix)[0] == 7).all()


@pytest.mark.parametrize(
    ("first", "second", "together"),
    [
        ((2, 0), (0, 3), (2, 3)),
        ((2, 0), (2, 0), (2, 0)),
        ((2, 0), (1, 1), (2, 1)),
        ((2, 0), (-1, 0), (1, 0)),
        ((1, 0), (4, 0), (4, 0)),
    ],
    ids=["unrelated changes add", "one correction is made once", "partly alike", "opposed", "the larger stands"],
)
def test_changes_given_back_in_turn_combine(matrix, first, second, together):
    start, borrowers = matrix.copy(), [borrowing(matrix, [5]), borrowing(matrix, [5])]
    for borrower, change in zip(borrowers, (first, second), strict=True):
        rows_at(borrower, [5], matrix)[0][[0, 39]] += change
    for borrower in borrowers:
        borrower.give_back()
    start[5, [0, 39]] += together
    np.testing.assert_allclose(matrix, start, atol=1e-6)


def merged_by_definition(changes, directions=()):
    """Along each direction and in what is left: each change corrects a share of what the earlier ones left."""
    changes, count = np.array(changes, float), len(changes)
    parts = [np.outer(changes @ direction, direction) for direction in directions]
    merged = 0
    for part in *parts, changes - sum(parts):
        products = part @ part.T
        correlation = products[~np.eye(count, dtype=bool)].mean() / products.diagonal().mean() if count > 1 else 0
        corrected = np.clip(2 * correlation, 0.01, 1) ** 2
        merged += part.mean(axis=0) * sum((1 - corrected) ** turn for turn in range(count))
    return merged


def random_changes(matrix, workers, random):
    """For each worker, some rows and their steps, which agree more in later rows."""
    common = random.normal(size=matrix.shape) * np.linspace(0, 1.5, len(matrix))[:, None]
    steps = (8 * (common + random.normal(size=(workers, *matrix.shape)))).round() / 8  # exact in 16 bits
    return [{row: each[row] for row in random.choice(len(matrix), 18).tolist()} for each in steps]


def expected_after(matrix, changes, directions=()):
    expected = matrix.astype(float)
    for row in set().union(*changes):
        expected[row] += merged_by_definition([each[row] for each in changes if row in each], directions)
    return expected


@pytest.mark.parametrize("threads", [2, 3, 7])
def test_seeded_threads_share_no_memory_and_merge_by_the_definition(matrix, threads):
    claims, random = Claims(matrix, threads), np.random.default_rng(threads)
    for _ in range(3):
        changes = random_changes(matrix, threads, random)
        expected = expected_after(matrix, changes)
        for thread, change in enumerate(changes):
            claims.stake(thread, np.array([*change, *change], np.int32))
        for thread in range(threads):
            claims.borrow(thread)
        used = []
        for borrower, change in zip(claims.borrowers, changes, strict=True):
            for row, step in zip(rows_at(borrower, list(change), matrix), change.values(), strict=True):
                row += step
                used.append(row.ctypes.data)
        assert len(set(used)) == len(used)
        for thread in range(threads):
            claims.merge(thread)
        np.testing.assert_allclose(matrix, expected, atol=0.03)


@pytest.mark.parametrize("stiff", [0, 3])
def test_machines_send_touched_rows_and_merge_by_the_definition(matrix, stiff):
    random, parts = np.random.default_rng(1), []
    directions = np.linalg.qr(random.normal(size=(matrix.shape[1], stiff)))[0].T.astype(np.float32)
    changes = random_changes(matrix, 5, random)
    for change in changes:
        after = matrix.copy()
        after[list(change)] += np.array(list(change.values()), matrix.dtype)
        parts.append(Change.between(matrix, after, 2))
        assert sorted(row for part in parts[-1] for row in part.rows) == sorted(change)
    expected = expected_after(matrix, changes, directions)
    for part in zip(*parts, strict=True):
        Change.merged(part, directions).apply(matrix, matrix)
    np.testing.assert_allclose(matrix, expected, atol=0.02)


@pytest.mark.parametrize(
    ("steps", "together"), [(np.eye(16), np.ones(16)), (np.ones((16, 16)), np.ones(16))], ids=["unrelated", "alike"]
)
def test_unrelated_changes_are_summed_and_alike_ones_averaged(steps, together):
    changes = [Change(np.array([3]), step[None].astype(simd.NARROW)) for step in steps]
    np.testing.assert_allclose(Change.merged(changes, np.empty((0, 16), np.float32)).steps[0], together, atol=2e-3)
