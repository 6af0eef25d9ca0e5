"""`.npz` and safetensors files, beside NumPy and the reference implementation."""

import io
import json
import struct
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import safetensors
import safetensors.numpy
from exchange_support import EVERY_DTYPE, ML_DTYPES, NUMPY_DTYPES, VIEWS, assert_identical, numbers

import strida as sd

SAFETENSORS_NAMES = {"bfloat16": "BF16", "float8_e4m3fn": "F8_E4M3", "float8_e5m2": "F8_E5M2"}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "arrays.npz"


def assert_all_identical(got, expected):
    assert sorted(got) == sorted(expected)
    for name, data in expected.items():
        assert_identical(got[name], np.asarray(data))


def assert_refused(load, path, message):
    live = sd._core._memory_usage("cpu")[0]
    with pytest.raises(ValueError, match=message):
        load(path)
    assert sd._core._memory_usage("cpu")[2] <= live + 2**23


def npy_bytes(data):
    file = io.BytesIO()
    np.save(file, data)
    return file.getvalue()


@pytest.mark.parametrize("function", ["savez", "savez_compressed"])
def test_npz_both_ways(rng, path, function):
    arrays = {dtype: numbers(rng, dtype) for dtype in NUMPY_DTYPES}
    arrays |= {name: view(arrays["int16"]) for name, view in VIEWS.items()}
    arrays |= {"../naïve/name": np.arange(9_000_000, dtype="int16") // 5000}
    getattr(np, function)(path, **arrays)
    with sd.load(path) as loaded:
        assert loaded.files == list(arrays)
        assert_all_identical(loaded, arrays)
    arrays |= {dtype: numbers(rng, dtype) for dtype in ML_DTYPES}
    getattr(sd, function)(path, **{name: sd.asarray(data) for name, data in arrays.items()})
    with np.load(path) as loaded:
        assert_all_identical(loaded, arrays)
    assert (path.stat().st_size < 1_000_000) == (function == "savez_compressed")
    assert list(path.parent.iterdir()) == [path]


def test_npz_names_and_devices(device, path):
    x = sd.arange(3, device=device)
    sd.savez(path.with_suffix(""), x, [1.5], last=x[1:])
    assert np.load(path).files == ["arr_0", "arr_1", "last"]
    sd.savez(path, last=x[1:])
    loaded = sd.load(path, device=device)["last"]
    assert (loaded.device, loaded.tolist()) == (device, [1, 2])
    with pytest.raises(ValueError, match="'arr_0' twice"):
        sd.savez(path, x, arr_0=x)
    sd.savez(path)
    assert sd.load(path).files == np.load(path).files == []


def test_npz_cut_anywhere_is_refused(path):
    np.savez_compressed(path, x=np.arange(3))
    whole = path.read_bytes()
    for length in range(2, len(whole)):
        path.write_bytes(whole[:length])
        assert_refused(sd.load, path, "truncated")


def test_npz_with_a_changed_byte_is_refused(path):
    np.savez(path, x=np.frombuffer(b"payload", "uint8"))
    path.write_bytes(path.read_bytes().replace(b"payload", b"paylord"))
    assert_refused(sd.load, path, "checksum")


@pytest.mark.parametrize(
    ("contents", "method", "message"),
    [
        (npy_bytes(np.array([None])), zipfile.ZIP_STORED, "object array"),
        (npy_bytes(np.arange(9))[:-1], zipfile.ZIP_DEFLATED, "truncated"),
        (npy_bytes(np.arange(9)), zipfile.ZIP_BZIP2, "stored or deflated"),
        (b"plain text", zipfile.ZIP_STORED, r"x\.npy.*does not start like"),
    ],
    ids=["objects", "short", "bzip2", "text"],
)
def test_npz_with_a_bad_entry_is_refused(path, contents, method, message):
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("x.npy", contents)
    assert_refused(sd.load, path, message)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_npz_entry_that_claims_too_much_is_refused(path, method):
    header = npy_bytes(np.zeros(1, "uint8")).replace(b"(1,), }" + b" " * 12, b"(1000000000000,), }")
    with zipfile.ZipFile(path, "w", method) as archive:
        archive.writestr("x.npy", header)
        archive.filelist[0].file_size = 2 * 10**12
    assert_refused(sd.load, path, "claims|truncated")


@pytest.mark.parametrize("function", ["savez(path, x=x)", "save_safetensors(path, {'x': x})"])
def test_a_failed_save_leaves_the_old_file(path, function):
    path.write_bytes(b"old")
    script = (
        "import resource, sys, strida as sd;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000));"
        f"path, x = sys.argv[1], sd.ones(5000, device='cpu'); sd.{function}"
    )
    child = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert "OSError" in child.stderr
    assert path.read_bytes() == b"old"
    assert list(path.parent.iterdir()) == [path]


def test_safetensors_from_the_reference(device, rng, path):
    dtypes = [name for name in EVERY_DTYPE if name != "complex128" and sd.supports(device, name)]
    arrays = {dtype: numbers(rng, dtype) for dtype in dtypes}
    arrays |= {'a "quoted" [[é': np.ones((), "int8"), "empty": np.ones((0, 3), "int8")}
    safetensors.numpy.save_file(arrays, path, {"author": "ünknown"})
    loaded, metadata = sd.load_safetensors(path, device=device, return_metadata=True)
    assert_all_identical(loaded, arrays)
    assert {x.device for x in loaded.values()} == {device}
    assert metadata == {"author": "ünknown"}


def test_safetensors_to_the_reference(rng, path):
    arrays = {dtype: numbers(rng, dtype) for dtype in NUMPY_DTYPES if dtype != "complex128"}
    views = {name: view(sd.asarray(arrays["int16"])) for name, view in VIEWS.items()}
    sd.save_safetensors(path, arrays | views, {"step": "7"})
    arrays |= {name: view(arrays["int16"]) for name, view in VIEWS.items()}
    assert_all_identical(safetensors.numpy.load_file(path), arrays)
    assert safetensors.safe_open(path, "numpy").metadata() == {"step": "7"}

    arrays = {dtype: numbers(rng, dtype) for dtype in ML_DTYPES}
    sd.save_safetensors(path, arrays)
    read = {name: (x["dtype"], x["data"]) for name, x in safetensors.deserialize(path.read_bytes())}
    assert read == {name: (SAFETENSORS_NAMES[name], x.tobytes()) for name, x in arrays.items()}


def test_safetensors_refuses_what_it_cannot_hold(path):
    with pytest.raises(TypeError, match="complex128"):
        sd.save_safetensors(path, {"x": np.ones(1, "complex128")})
    with pytest.raises(ValueError, match="reserved"):
        sd.save_safetensors(path, {"__metadata__": [1]})
    with pytest.raises(TypeError, match="string"):
        sd.save_safetensors(path, {}, {"step": 7})
    assert not path.exists()


def entry(begin, end, shape=None, dtype="U8"):
    return {"dtype": dtype, "shape": shape or [end - begin], "data_offsets": [begin, end]}


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ({"a": entry(0, 6), "b": entry(4, 8)}, "overlap"),
        ({"a": entry(0, 2), "b": entry(4, 8)}, "gap"),
        ({"a": entry(0, 4)}, "4 bytes over"),
        ({"a": entry(0, 2**40)}, "out of range"),
        ({"a": entry(0, 8, [2**40])}, "to span"),
        ({"a": entry(0, 8, [2**62, 2**62])}, "to span"),
        ({"a": entry(8, 0, [8])}, "to span"),
        ({"a": entry(0, 8, [-8])}, "counts"),
        ({"a": entry(0, 8, [1] * 33)}, "at most 32"),
        ({"a": entry(0, 8, dtype="F4")}, "F4"),
        ({"a": 1}, "dtype"),
        ({"__metadata__": {"a": 1}}, "strings"),
        ([], "object"),
        ("{", "JSON"),
        ("[" * 1000, "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_safetensors_with_a_bad_header_is_refused(path, header, message):
    text = (header if isinstance(header, str) else json.dumps(header)).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + bytes(8))
    assert_refused(sd.load_safetensors, path, message)


def test_safetensors_cut_anywhere_is_refused(path):
    whole = safetensors.numpy.save({"x": np.arange(3)})
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        assert_refused(sd.load_safetensors, path, "truncated|claims")
