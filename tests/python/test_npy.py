"""`.npy` files, exchanged with NumPy."""

import io
import os
import subprocess
import sys

import numpy as np
import pytest
from exchange_support import ML_DTYPES, assert_identical, numbers
from support import DTYPES, assert_same, put_strided, require, sample

import strida as sd


@pytest.fixture
def path(tmp_path):
    return tmp_path / "array.npy"


def file_with_header(literal, data=b""):
    return b"\x93NUMPY\x01\x00" + len(literal).to_bytes(2, "little") + literal.encode() + data


def header(descr="'<f4'", order="False", shape="(2,)"):
    return f"{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}"


@pytest.mark.parametrize("dtype", DTYPES)
def test_load_reads_every_version_byte_order_and_layout(rng, path, dtype):
    for shape in [(), (0, 3), (7,), (3, 4, 5)]:
        data = sample(rng, shape, dtype)
        for version in [(1, 0), (2, 0), (3, 0)]:
            for byte_order, layout in ["<C", "<F", ">C", ">F"]:
                stored = data.astype(data.dtype.newbyteorder(byte_order), order=layout)
                with path.open("wb") as file:
                    np.lib.format.write_array(file, stored, version)
                assert_same(sd.load(path), data)


def test_load_puts_a_large_file_on_a_device(rng, path, device):
    data = sample(rng, (1201, 733), "int32")
    np.save(path, data.astype(">i4", order="F"))
    x = sd.load(str(path), device=device)
    assert x.device == device
    assert_same(x, data)


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "float32", "float64"])
def test_save_writes_a_view_by_value(rng, path, device, dtype):
    require(device, dtype)
    for shape in [(), (0,), (5, 3)]:
        data = sample(rng, shape, dtype)
        sd.save(path, put_strided(data, device))
        np.testing.assert_array_equal(np.load(path), data, strict=True)
        assert (path.stat().st_size - data.nbytes) % 64 == 0


def test_any_nonzero_byte_is_true(path):
    path.write_bytes(file_with_header(header("'|b1'", shape="(3,)"), b"\x00\x02\xff"))
    assert int(sd.sum(sd.load(path))) == 2


@pytest.mark.parametrize("dtype", ["float16", "complex64", "complex128"])
def test_halves_and_complex_numbers_in_either_byte_order(rng, path, dtype):
    data = numbers(rng, dtype)
    for stored in (data, np.asfortranarray(data), data.astype(data.dtype.newbyteorder())):
        np.save(path, stored)
        assert_identical(sd.load(path), data)
    sd.save(path, sd.asarray(data).T)
    assert_identical(np.load(path), data.T)


@pytest.mark.parametrize("dtype", ML_DTYPES)
def test_dtypes_that_numpy_lacks_keep_their_names(rng, path, dtype):
    data = numbers(rng, dtype)
    sd.save(path, data)
    assert_identical(np.load(path), data)
    assert_identical(sd.load(path), data)
    np.save(path, data)
    assert_identical(sd.load(path, raw_dtype=dtype), data)
    if dtype == "float8_e4m3fn":  # NumPy's header says only that each takes a byte
        with pytest.raises(ValueError, match="raw_dtype"):
            sd.load(path)
    else:
        assert_identical(sd.load(path), data)


def test_a_header_may_be_spelt_in_other_ways(path):
    path.write_bytes(
        file_with_header('{ "shape":(1L,2L,),"fortran_order":False , "descr":"u1"}\n', b"ab")
    )
    assert_same(sd.load(path), np.array([[97, 98]], "uint8"))


def test_a_file_cut_anywhere_is_refused(path):
    whole = io.BytesIO()
    np.save(whole, np.arange(3))
    for length in range(whole.tell()):
        path.write_bytes(whole.getvalue()[:length])
        with pytest.raises(ValueError, match=r"^load: "):
            sd.load(path)


@pytest.mark.parametrize(
    ("literal", "message"),
    [
        (header(shape=f"({2**40},)"), "truncated"),
        (header(shape=f"({2**32}, {2**32})"), "truncated"),
        (header(shape=f"({2**70},)"), "an extent"),
        (header(shape="(-1,)"), "an extent"),
        (header(shape=str((1,) * 33)), "at most 32 axes"),
        (header(descr="'|O'"), "object array"),
        (header(descr="'<U8'"), "<U8"),
        (header(descr="[('a', '<f4')]"), "structured"),
        (header(order="1"), "True or False"),
        ("{'descr': '<f4', 'shape': (2,)}", "fortran_order"),
        ("{'descr", "a string"),
    ],
)
def test_a_bad_header_is_refused_before_any_allocation(path, literal, message):
    path.write_bytes(file_with_header(literal, bytes(8)))
    live = sd._core._memory_usage("cpu")[0]
    with pytest.raises(ValueError, match=message):
        sd.load(path)
    assert sd._core._memory_usage("cpu")[2] <= live


def test_a_header_longer_than_its_file_is_refused(path):
    path.write_bytes(b"\x93NUMPY\x02\x00\xff\xff\xff\xff{")
    with pytest.raises(ValueError, match="claims 4294967295"):
        sd.load(path)


def test_system_errors_keep_their_class(tmp_path, path):
    with pytest.raises(FileNotFoundError, match=r"array\.npy"):
        sd.load(path)
    with pytest.raises(IsADirectoryError):
        sd.load(tmp_path)
    with pytest.raises(FileNotFoundError):
        sd.save(tmp_path / "missing" / "array.npy", sd.ones(2))
    os.mkfifo(path)
    with pytest.raises(OSError, match="regular file"):
        sd.load(path)


def test_save_adds_the_suffix(tmp_path, path):
    sd.save(tmp_path / "array", sd.arange(3))
    assert np.load(path).tolist() == [0, 1, 2]


def test_save_keeps_links_and_permissions(tmp_path, path):
    np.save(path, [1])
    path.chmod(0o640)
    link = tmp_path / "link.npy"
    link.symlink_to(path)
    sd.save(link, sd.arange(2))
    assert link.is_symlink()
    assert np.load(path).tolist() == [0, 1]
    assert path.stat().st_mode & 0o777 == 0o640


def test_a_failed_save_leaves_the_old_file(tmp_path, path):
    np.save(path, [1, 2])
    script = (
        "import resource, sys, strida as sd;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000));"
        "sd.save(sys.argv[1], sd.ones(5000, device='cpu'))"
    )
    child = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "OSError" in child.stderr
    assert np.load(path).tolist() == [1, 2]
    assert list(tmp_path.iterdir()) == [path]
