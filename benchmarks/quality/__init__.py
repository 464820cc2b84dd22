"""The loss of a release on unseen rows, beside LightGBM, AutoGluon and OpenFE."""
