"""The crowd's arithmetic, as plain functions with no Django."""
