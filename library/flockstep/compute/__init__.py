"""Threads, their priority, and numba's compiled kernels."""
