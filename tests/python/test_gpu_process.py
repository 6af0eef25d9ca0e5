"""The GPU runtimes as a whole process meets them: start-up, exit and missing drivers."""

import os
import subprocess
import sys

import pytest

import strida as sd


def run(program, **environment):
    """What a fresh interpreter prints. It must exit cleanly, with nothing on stderr."""
    done = subprocess.run(
        [sys.executable, "-c", f"import strida as sd\n{program}"],
        env={**os.environ, **environment},
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_exit_with_work_in_flight(device):
    program = f"""
x = sd.ones((300, 300), dtype=sd.float32, device="{device}")
for step in range(2000):
    x = sd.sin(x) if step % 50 else x @ x
print(x.shape)
"""
    assert run(program) == "(300, 300)"


def test_no_vulkan_driver_means_no_adapter(tmp_path):
    program = """
try:
    sd.ones(3, device="webgpu")
except sd.DeviceError as error:
    print(error, sd.devices())
"""
    printed = run(program, VK_DRIVER_FILES=str(tmp_path), VK_ADD_DRIVER_FILES=str(tmp_path))
    assert "Vulkan" in printed
    assert "webgpu" not in printed[printed.index("[") :]


@pytest.mark.parametrize("kind", ["cuda", "webgpu"])
def test_a_missing_device_is_named(kind):
    with pytest.raises(sd.DeviceError, match=kind):
        sd.ones(3, device=f"{kind}:200")
