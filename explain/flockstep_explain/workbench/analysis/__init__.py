"""The workbench's computations: plain functions, with no Django."""
