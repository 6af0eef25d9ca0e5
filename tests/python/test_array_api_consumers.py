"""SciPy and scikit-learn compute with our arrays, and keep them on their device.

SciPy reads SCIPY_ARRAY_API when it is imported, so this file runs itself in another process.
"""

import os
import subprocess
import sys

import numpy as np
from support import assert_close, put

import strida as sd


def compare_with_numpy(device):
    import scipy.special
    import scipy.stats
    import sklearn
    from sklearn.metrics import r2_score
    from sklearn.preprocessing import StandardScaler

    sklearn.set_config(array_api_dispatch=True)
    sd.set_default_device(device)  # rankdata creates arrays without naming a device
    dtype = str(sd.default_float(device))
    data = np.random.default_rng(0).normal(3, 2, (40, 5)).round(1).astype(dtype)
    x = put(data, device)
    for function in (
        lambda a: scipy.special.softmax(a, axis=1),
        scipy.stats.zscore,
        scipy.stats.skew,
        lambda a: scipy.stats.rankdata(a, axis=0),
        lambda a: StandardScaler().fit_transform(a),
        lambda a: r2_score(a, a * 0.9 + 0.2, multioutput="raw_values"),
    ):
        result = function(x)
        assert isinstance(result, sd.Array) and result.device == device
        assert_close(result, function(data), atol=1e-5)
    np.testing.assert_allclose(r2_score(x[:, 0], x[:, 1]), r2_score(data[:, 0], data[:, 1]), 1e-5)


def test_scipy_and_scikit_learn(device):
    environment = os.environ | {"SCIPY_ARRAY_API": "1"}
    subprocess.run([sys.executable, __file__, str(device)], env=environment, check=True)


if __name__ == "__main__":
    compare_with_numpy(sd.Device(sys.argv[1]))
