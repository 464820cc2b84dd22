"""Using the machine well: threads, their priority, and compiled kernels."""
