"""Writes the files that filter.yaml reads."""
import numpy as np

signal = np.sin(np.arange(1000) ** 2 / 3000).astype(np.float32)
weights = np.array([1, 4, 6, 3, 2], dtype=np.float32) / 16
np.save("signal_1000.npy", signal)
np.save("weights.npy", weights)
np.save("filtered_1000.npy", np.correlate(signal.astype(np.float64), weights, "same").astype(np.float32))
