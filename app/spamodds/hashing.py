"""The multiplier of every hash in the kernels."""

import numpy as np

MIX = np.uint64(0x9E3779B97F4A7C15)
"""2 ** 64 over the golden ratio. Stored models' columns depend on it, so it never changes."""
