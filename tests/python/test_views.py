import numpy as np
import pytest
from support import assert_same, put, sample

import strida as sd

PICKS = [
    np.s_[1],
    np.s_[-1, 2],
    np.s_[::-1],
    np.s_[1:-1, ::2, ::-3],
    np.s_[..., 0],
    np.s_[None, 2, ..., None],
    np.s_[4:1],
    np.s_[-99:99, 3:0:-1],
    np.s_[:: 2**62],
    np.s_[2, 3, 4],
    np.s_[()],
]


@pytest.fixture
def data():
    return np.arange(5 * 6 * 7, dtype="int32").reshape(5, 6, 7)


@pytest.mark.parametrize("pick", PICKS, ids=str)
def test_slices_read_and_write(device, data, pick):
    x = put(data, device)
    assert_same(x[pick], data[pick])
    assert_same((x * 2)[pick] + 1, (data * 2)[pick] + 1)
    x[pick] = -x[pick]
    data[pick] = -data[pick]
    x[pick] += 1000
    data[pick] += 1000
    assert_same(x, data)


@pytest.mark.parametrize(
    "view",
    [
        lambda xp, x: xp.reshape(x, (30, 7)),
        lambda xp, x: xp.reshape(x[::2], (3, 2, 21)),
        lambda xp, x: xp.permute_dims(x, (2, 0, 1)),
        lambda xp, x: xp.flip(x, axis=(0, 2)),
        lambda xp, x: xp.moveaxis(x, (0, 1), (2, 0)),
        lambda xp, x: xp.squeeze(xp.expand_dims(x, axis=(0, -1)), axis=0),
        lambda xp, x: x[::-1, ::-1][1::2][::-1, ::-2],
    ],
)
def test_views_share_elements_both_ways(device, data, view):
    x = put(data, device)
    ours, theirs = view(sd, x), view(np, data)
    assert_same(ours, theirs)
    ours[1] = -5
    theirs[1] = -5
    assert_same(x, data)
    x *= 3
    data *= 3
    assert_same(ours, theirs)
    ours[...] = sd.flip(ours)
    theirs[...] = np.flip(theirs).copy()
    assert_same(x, data)


def test_broadcast_view_follows_its_base_and_refuses_ambiguous_writes(device):
    x = put([1, 2, 3], device, "int32")
    wide = sd.broadcast_to(x, (2, 3))
    wide[1, 0] = 9
    assert_same(x, np.array([9, 2, 3], "int32"))
    assert_same(wide, np.array([[9, 2, 3]] * 2, "int32"))
    with pytest.raises(ValueError, match="broadcast view"):
        wide[...] = 0


def test_copies_share_nothing(device, data):
    x = put(data, device)
    copies = [sd.reshape(x.mT, (-1,)), sd.ascontiguousarray(x.mT), sd.asarray(x, copy=True)]
    x[0] = 0
    for ours, theirs in zip(copies, [data.mT.ravel(), data.mT, data], strict=True):
        assert_same(ours, theirs)
        ours[1] = -1
    data[0] = 0
    assert_same(x, data)


def test_an_element_is_a_snapshot(device):
    for size in (4, 5000):
        x = sd.arange(size, device=device)
        x[0], x[3] = x[3], x[0]
        assert_same(x[:4], [3, 1, 2, 0])


def test_operations_see_inputs_as_they_were_at_the_call(device):
    x = put(np.arange(3000), device)
    early = [x + 1, x[:5] * 2, sd.sum(x)]
    x[:2000] = 0
    x += 7
    sd.eval(x)
    assert_same(early[0], np.arange(3000) + 1)
    assert_same(early[1], np.arange(5) * 2)
    assert_same(early[2], np.arange(3000).sum())


def test_overlapping_writes_read_the_old_values(device, rng):
    square = sample(rng, (157, 157), "int32")
    x = put(square, device)
    x -= x.T
    assert_same(x, square - square.T)
    for target, source in [np.s_[1:, :-1], np.s_[:-3, 3:], np.s_[::2, 1::2], np.s_[5:, :4:-1]]:
        line = sample(rng, 6000, "int16")
        y = put(line, device)
        y[target] = y[source]
        line[target] = line[source].copy()
        assert_same(y, line)


def test_assignment_broadcasts_and_casts(device):
    x = sd.zeros((2, 3), dtype=sd.int8, device=device)
    x[:] = put([[[1.9, -2.9, 300]]], device, "float32")
    x[1, 0] = True
    assert_same(x, np.array([[1, -2, 127], [1, -2, 127]], "int8"))


def test_concat_and_stack(device, rng):
    a, b = sample(rng, (3, 7), "uint8"), sample(rng, (3, 2), "int8")
    x, y = put(a, device), put(b, device)
    assert_same(sd.concat([x[:, 1::2], y, x[:, :0]], axis=1), np.concat([a[:, 1::2], b], axis=1))
    assert_same(sd.concat([x, y], axis=None), np.concat([a, b], axis=None))
    assert_same(sd.stack([x, x[::-1]], axis=-1), np.stack([a, a[::-1]], axis=-1))
