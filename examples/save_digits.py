"""save_digits.py FILE.npy: the 1,797 digits that scikit-learn ships, 64 pixels and a label a row."""

import sys

import numpy as np
from sklearn.datasets import load_digits

pixels, labels = load_digits(return_X_y=True)
np.save(sys.argv[1], np.column_stack([pixels, labels]).astype(np.float32))
