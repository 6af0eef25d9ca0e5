"""einsum and the other sums of products. Small whole numbers make every result exact."""

import re
import string

import numpy as np
import pytest
from support import assert_same, kernel_count, put, put_strided

import strida as sd

EINSUMS = [
    ("ij,jk", [(3, 4), (4, 5)]),
    ("ba", [(3, 4)]),
    ("ii", [(4, 4)]),
    ("iji->ji", [(3, 2, 3)]),
    ("i,i", [(7,), (7,)]),
    ("i,J", [(2,), (3,)]),
    (",ij->j", [(), (2, 3)]),
    ("ij,j->i", [(3, 4), (4,)]),
    ("bij,bj->bi", [(2, 3, 4), (2, 4)]),
    ("bqhd, bkhd -> bhqk", [(2, 3, 4, 5), (2, 6, 4, 5)]),
    ("...ij,...jk", [(2, 1, 3, 4), (5, 4, 2)]),
    ("i...i,...->...", [(3, 2, 3), (4, 1)]),
    ("ij,ij->i", [(3, 1), (1, 4)]),
    ("ijk,jl->il", [(2, 3, 4), (3, 5)]),
    ("ij,jk->ki", [(3, 0), (0, 2)]),
    ("ab,bc,cd,da", [(2, 3), (3, 4), (4, 5), (5, 2)]),
]


def whole_numbers(rng, shape, dtype="float32"):
    values = rng.integers(-2, 3, shape)
    if "complex" in dtype:
        values = values + 1j * rng.integers(-2, 3, shape)
    return np.asarray(values).astype(dtype)


@pytest.mark.parametrize(("subscripts", "shapes"), EINSUMS, ids=[case[0] for case in EINSUMS])
def test_einsum(device, rng, subscripts, shapes):
    data = [whole_numbers(rng, shape) for shape in shapes]
    assert_same(
        sd.einsum(subscripts, *(put(a, device) for a in data)), np.einsum(subscripts, *data)
    )


@pytest.mark.parametrize("count", [1, 2, 3, 5, 8, 9, 12])
def test_random_networks(rng, count):
    for _ in range(25):
        extents = dict(zip("abcdefg", rng.integers(1, 4, 7), strict=True))
        terms = ["".join(rng.choice(list(extents), rng.integers(0, 5))) for _ in range(count)]
        used = rng.permutation(sorted(set("".join(terms))))
        subscripts = ",".join(terms) + "->" + "".join(used[: rng.integers(0, 5)])
        data = [whole_numbers(rng, [extents[c] for c in term], "float64") + 1 for term in terms]
        operands = [(put, put_strided)[rng.integers(2)](np.asarray(a), "cpu") for a in data]
        assert_same(sd.einsum(subscripts, *operands), np.einsum(subscripts, *data))


@pytest.mark.parametrize(
    "dtypes", [("bool", "bool"), ("int8", "uint8"), ("float16", "float16"), ("complex64", "int8")]
)
def test_einsum_promotes(device, rng, dtypes):
    a, b = (whole_numbers(rng, (4, 4), dtype) for dtype in dtypes)
    for subscripts in ("ij,kj", "ij,ji->i"):
        assert_same(
            sd.einsum(subscripts, put(a, device), put(b, device)), np.einsum(subscripts, a, b)
        )


@pytest.mark.parametrize("count", [3, 8, 20])
def test_a_chain_of_matrices_starts_from_its_vector(count):
    letters = string.ascii_letters
    terms = [letters[place : place + 2] for place in range(count - 1)] + [letters[count - 1]]
    matrices = [sd.eye(50) * 2 for _ in range(count - 1)]
    result = sd.einsum(",".join(terms), *matrices, sd.ones(50))
    products = re.findall(r"matmul of (\(.*?\)) and (\(.*?\))", sd.explain(result))
    assert len(products) == count - 1 and ("(50, 50)", "(50, 50)") not in products
    assert_same(result, np.full(50, 2.0 ** (count - 1)))


def test_einsum_copies_nothing_that_it_need_not(device):
    x = put(np.ones((6, 7, 8)), device, "float32")
    for subscripts in ("bij,bkj->bik", "aij,bij->ab", "ija,ijb->ba", "bij,bij->j", "abc,dbc->ad"):
        assert kernel_count(sd.einsum(subscripts, x, x)) == 1
    assert kernel_count(sd.einsum("abc,abc,abc", x, x + 1, x)) == 1


def test_a_diagonal_from_einsum_writes_through():
    x = sd.zeros((2, 2))
    sd.einsum("ii->i", x)[...] = 3
    assert x.tolist() == [[3, 0], [0, 3]]


@pytest.mark.parametrize(
    ("name", "shapes", "options"),
    [
        *[("dot", (a, b), {}) for a in ((), (3,), (2, 4, 3)) for b in ((3,), (5, 3, 2))],
        *[(name, ((2, 3), b), {}) for name in ("inner", "kron") for b in ((), (3,), (4, 1, 3))],
        ("outer", ((2, 3), (4,)), {}),
        ("vdot", ((2, 3), (3, 2)), {}),
        ("vecdot", ((2, 1, 3), (4, 3)), {}),
        ("vecdot", ((3, 1), (2, 3, 4)), {"axis": -2}),
        *[("tensordot", ((2, 3, 3), (3, 3, 4)), {"axes": axes}) for axes in (0, 2, (1, -2))],
        ("tensordot", ((2, 3, 4), (4, 5, 2)), {"axes": ([2, 0], [0, 2])}),
    ],
    ids=str,
)
def test_products_match_numpy(device, rng, name, shapes, options):
    dtype = "complex64" if device == "cpu" or name.startswith("v") else "float32"
    a, b = (whole_numbers(rng, shape, dtype) for shape in shapes)
    got = getattr(sd, name)(put(a, device), b, **options)
    assert_same(got, getattr(np, name)(a, b, **options))


@pytest.mark.parametrize(
    "subscripts",
    [
        *["ij", "i,jk", "ijk,jk", "ij,jk", "ii,jk", "i1,jk", "..ij,kl", "...i...,kl"],
        *["ij,kl->m", "ij,kl->ii", "...i,kl->i", "ij,kl->i->j", "ij,k\N{DEGREE SIGN}"],
    ],
)
def test_bad_subscripts(subscripts):
    with pytest.raises(ValueError, match="einsum"):
        sd.einsum(subscripts, sd.ones((2, 3)), sd.ones((2, 3)))


def test_summed_axes_must_match_without_broadcasting():
    for function in (sd.dot, sd.inner, sd.vecdot, sd.vdot, sd.tensordot):
        with pytest.raises(ValueError, match=function.__name__):
            function(sd.ones((3, 1)), sd.ones((3, 3)))
