"""Each folder of src/ includes only the folders above it."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
LAYERS = [
    "core",
    "math",
    "graph",
    "cpu",
    "gpu/builder",
    "gpu",
    "plan",
    "array",
    "stats",
    "random",
    "special",
    "io",
]


def layer_of(path):
    """The position of the most specific layer that holds a path under src/."""
    holders = [layer for layer in LAYERS if path.startswith(f"{layer}/")]
    assert holders, f"{path} is in no layer"
    return LAYERS.index(max(holders, key=len))


def includes(file):
    return re.findall(r'^\s*#\s*include\s*["<](.+)[">]', file.read_text(), re.MULTILINE)


def files_under(folder):
    files = [file for file in (ROOT / folder).rglob("*") if file.is_file()]
    assert files
    return files


def test_a_folder_includes_only_those_above_it():
    upward = [
        f"{file.relative_to(ROOT)} includes {header}"
        for file in files_under("src")
        for header in includes(file)
        if (ROOT / "src" / header).is_file()
        and layer_of(header) > layer_of(str(file.relative_to(ROOT / "src")))
    ]
    assert upward == []


def test_public_headers_include_only_each_other_and_the_standard_library():
    foreign = [
        f"{file.name} includes {header}"
        for file in files_under("include")
        for header in includes(file)
        if not re.fullmatch(r"strida/\w+\.hpp|\w+", header)
    ]
    assert foreign == []
