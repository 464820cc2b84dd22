"""A LightGBM model as arrays, and the kernels that run on them. Start at `explainer.py`."""
