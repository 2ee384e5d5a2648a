"""The SIMD loops of web/js/simd, against the routines of NumPy that they do not replace."""

import sys
from contextlib import contextmanager

import numpy as np
import pytest
from numpy.testing import assert_array_equal

pytestmark = [
    pytest.mark.pyodide,
    pytest.mark.skipif(sys.platform != "emscripten", reason="only Pyodide has these loops"),
]
both_dtypes = pytest.mark.parametrize("dtype", [np.float32, np.float64])
SPECIAL_VALUES = [np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-42, -1e-42, 3e38, -3e38]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def compute_expected(a, b):
    """`a @ b` by np.dot, summed in the kernels' order: in tiles of 512 bytes, then over tiles."""
    depth = 512 // a.itemsize
    result = np.zeros((len(a), b.shape[1]), a.dtype)
    for start in range(0, len(b), depth):
        result += np.dot(a[:, start : start + depth], b[start : start + depth])
    return result


def create_layouts(x):
    """Arrays equal to the matrix `x`, with different strides."""
    rows, columns = x.shape
    unaligned = np.empty(x.nbytes + 1, np.uint8)[1:].view(x.dtype).reshape(x.shape)
    layouts = [
        np.empty_like(x, order="C"),
        np.empty_like(x, order="F"),
        np.empty((rows, columns + 3), x.dtype)[:, 2:-1],
        np.empty((2 * rows, 3 * columns), x.dtype)[::2, ::3],
        np.empty_like(x, order="C")[::-1],
        np.empty_like(x, order="F")[::-1, ::-1],
        np.empty(x.shape, x.dtype.newbyteorder()),
        unaligned,
    ]
    for layout in layouts:
        layout[...] = x
    return layouts


def create_operands(rng, dtype, m, k, n):
    return rng.standard_normal((m, k), dtype), rng.standard_normal((k, n), dtype)


def check_layouts(rng, a, b, repeats):
    expected = compute_expected(a, b)
    layouts = [create_layouts(x) for x in (a, b, np.full_like(expected, np.nan))]
    for indices in [(0, 0, 0), (1, 0, 0), (0, 1, 0), *rng.integers(8, size=(repeats, 3))]:
        left, right, out = (choices[i] for choices, i in zip(layouts, indices, strict=True))
        out[...] = 7
        np.matmul(left, right, out=out)
        assert_array_equal(out, expected, f"{a.shape} @ {b.shape} in layouts {indices}")
        assert_array_equal(left, a)
        assert_array_equal(right, b)


@both_dtypes
def test_products_are_summed_by_the_kernel(dtype):
    large = 2 / np.finfo(dtype).eps  # adding 1 to it changes nothing
    x, ones = np.array([large] + [0] * 127 + [1] * 128, dtype), np.ones(256, dtype)
    assert (np.dot(x, ones), x @ ones) == (large, large + 128)


@both_dtypes
def test_random_shapes_and_strides(rng, dtype):
    sizes = [0, 1, 1, 2, 3, 4, 5, 8, 15, 16, 17, 33, 63, 64, 65, 130]
    for shape in rng.choice(sizes, (80, 3)):
        check_layouts(rng, *create_operands(rng, dtype, *shape), repeats=3)


@both_dtypes
@pytest.mark.parametrize("shape", [(64, 70, 531), (1030, 65, 66), (65, 1200, 67)])
@pytest.mark.parametrize("sparse_operands", ["", "a", "b", "ab"])
def test_large_operands_with_zero_columns(rng, dtype, shape, sparse_operands):
    a, b = create_operands(rng, dtype, *shape)
    for name, x in ("a", a), ("b", b):
        if name in sparse_operands:
            x[:, rng.random(x.shape[1]) < 0.5] = 0
            x[:, 128:384] = 0  # whole tiles and panels
            x[:-1, 1] = 0  # a column whose last element alone is nonzero
    check_layouts(rng, a, b, repeats=1)


@both_dtypes
@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("size", [5, 66])
def test_zeros_times_nan_or_infinity_are_nan(rng, dtype, value, size):
    for zero_index, position in (0, (0, 0)), (0, (-1, -1)), (1, (0, 0)), (1, (-1, -1)):
        operands = create_operands(rng, dtype, size, size + 1, size + 3)
        operands[zero_index][...] = 0
        check_layouts(rng, *operands, repeats=0)
        operands[1 - zero_index][position] = value
        assert np.isnan(operands[0] @ operands[1]).any()
        check_layouts(rng, *operands, repeats=1)


@both_dtypes
def test_a_row_does_not_depend_on_the_other_rows(rng, dtype):
    a, b = create_operands(rng, dtype, 71, 300, 67)
    a[1:, ::2] = 0
    product, order = a @ b, rng.permutation(len(a))
    assert_array_equal(a[order] @ b, product[order])
    assert_array_equal(a[1:] @ b, product[1:])
    assert_array_equal([row @ b for row in a], product)
    assert_array_equal(a @ b[:, 5], product[:, 5])
    assert a[3] @ b[:, 5] == product[3, 5]


@both_dtypes
def test_stacks_and_broadcasting(rng, dtype):
    for m, k, n in (2, 2, 2), (5, 7, 9), (64, 65, 66):
        a, b = rng.standard_normal((3, 1, m, k), dtype), rng.standard_normal((2, n, k), dtype).mT
        a[0, 0, :, ::2] = 0  # the plan is chosen for the first matrices, and must suit all
        b[1, 0, 0] = np.inf
        expected = [[compute_expected(x[0], y) for y in b] for x in a]
        assert_array_equal(a @ b, expected)
        assert_array_equal((a[::-1] @ b[::-1])[::-1, ::-1], expected)
        assert (a[:0] @ b).shape == (0, 2, m, n)
        left, right = np.broadcast_to(a[1, 0, 0], (m, k)), np.broadcast_to(b[0, :, :1], (k, n))
        assert_array_equal(left @ right, compute_expected(left, right))


@both_dtypes
@pytest.mark.parametrize("size", [9, 70])
def test_an_output_may_overlap_the_inputs(rng, dtype, size):
    a, b = create_operands(rng, dtype, size, size, size)
    x = a.copy()
    x @= b
    assert_array_equal(x, compute_expected(a, b))
    x = a.copy()
    assert_array_equal(np.matmul(x.T, x, out=x), compute_expected(a.T, a))
    x = np.vstack([a, b])
    np.matmul(x[:size], x[size:], out=x[3 : size + 3])
    assert_array_equal(x, np.vstack([a[:3], compute_expected(a, b), b[3:]]))


def test_other_dtypes_are_cast_or_keep_their_loops(rng):
    a, b = rng.integers(-5, 5, (2, 20, 20))
    for left, right in ("f", "d"), ("i", "f"), ("b", "f"), ("q", "q"), ("D", "d"), ("e", "e"):
        x, y = a.astype(left), b.astype(right)
        assert_array_equal(x @ y, np.dot(x, y), strict=True)


@both_dtypes
def test_operands_that_are_too_large_to_copy_whole(rng, dtype):
    x = rng.standard_normal((1500, 3001), dtype)[:, ::2]
    a, b = create_operands(rng, dtype, 2, 1500, 1501)
    assert_array_equal(a @ x, compute_expected(a, x))
    assert_array_equal(x @ b[:2].T, compute_expected(x, b[:2].T))
    out = np.empty_like(x.base)[:, ::2]
    assert_array_equal(np.matmul(a.T, b[:2], out=out), compute_expected(a.T, b[:2]))
    ones = np.broadcast_to(dtype(1), 3_000_000)
    assert ones @ ones == len(ones)


@contextmanager
def exhaust_memory():
    """Allocates every free block of 64 KB or more, without touching it. Yields their bytes."""
    blocks, size = [], 2**30
    while size >= 2**16:
        try:
            blocks.append(np.empty(size, np.uint8))
        except MemoryError:
            size //= 2
    yield sum(len(block) for block in blocks)


def test_memory_growth_high_addresses_and_exhaustion(rng):
    a, b = create_operands(rng, np.float32, 200, 300, 520)
    a[:, ::2] = 0
    a = np.asfortranarray(a)
    expected, stock, out = compute_expected(a, b), np.dot(a, b), np.empty((200, 520), np.float32)
    blocks = []
    while not blocks or blocks[-1].ctypes.data < 2**31:
        blocks.append(np.empty(2**26, np.float32))  # the memory grows
        assert_array_equal(a[:8] @ b, expected[:8])
    high_a, high_b, high_out = (
        blocks[-1][index << 20 :][: x.size].reshape(x.shape) for index, x in enumerate([a, b, out])
    )
    high_a[...], high_b[...] = a, b
    assert_array_equal(np.matmul(high_a, high_b, out=high_out), expected)
    assert_array_equal(np.add(high_b, high_b, out=high_b), 2 * b)
    with exhaust_memory():
        np.matmul(a, b, out=out)
    assert_array_equal(out, stock)


def test_products_leak_no_memory(rng):
    a, b = create_operands(rng, np.float64, 64, 64, 256)
    with exhaust_memory() as free_before:
        pass
    for _ in range(200):  # each iteration allocates more than 100 KB of buffers
        a @ b
        a.T @ b[:, ::2]
    with exhaust_memory() as free_after:
        assert free_after > free_before - 2**21


@pytest.mark.parametrize(
    "ufunc", [np.add, np.subtract, np.multiply, np.divide, np.maximum, np.sqrt, np.square]
)
@pytest.mark.parametrize("special_share", [0, 0.3])
def test_elementwise_results_equal_rounded_float64_results(rng, ufunc, special_share):
    """Rounding through float64 is exact for these operations, and float64 has NumPy's own loops."""

    def check(*inputs, out=None):
        inputs = inputs[: ufunc.nin]
        expected = ufunc(*(np.float64(x) for x in inputs)).astype(np.float32)
        assert_array_equal(result := ufunc(*inputs, out=out), expected, strict=True)
        if ufunc is not np.maximum:  # NumPy does not define which of 0.0 and -0.0 it returns
            assert_array_equal(np.signbit(result[result == 0]), np.signbit(expected[result == 0]))

    for count in 1, 31, 32, 33, 67, 1001:
        x, y = values = rng.standard_normal((2, count), np.float32)
        is_special = rng.random(values.shape) < special_share
        values[is_special] = rng.choice(SPECIAL_VALUES, is_special.sum())
        check(x, y)
        check(x[::-1], y)
        check(x, y[::-1])
        check(x, y, out=np.empty(2 * count, np.float32)[::2])
        check(values, y)
        check(values, values[:, :1])
        for scalar in np.float32([0.3, *SPECIAL_VALUES]):
            check(x, scalar)
            check(np.broadcast_to(scalar, count), x)
            check(np.broadcast_to(scalar, count), scalar)
        check(copy := x.copy(), y, out=copy)
        check(x, copy := y.copy(), out=copy)
        check(copy := x.copy(), copy[:1], out=copy)
        check((copy := x.copy())[1:], y[1:], out=copy[:-1])
        check((copy := x.copy())[:-1], y[1:], out=copy[1:])


@pytest.mark.parametrize("ufunc", [np.add, np.subtract, np.multiply, np.divide, np.maximum])
def test_reductions_and_accumulations(rng, ufunc):
    x = rng.choice(np.float32([1, 2, 0.5, -1]), (70, 90))  # no result is rounded
    for axis in 0, 1:
        for method in ufunc.reduce, ufunc.accumulate:
            assert_array_equal(method(x, axis), method(np.float64(x), axis))
