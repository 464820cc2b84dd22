"""The crowd's API: a module for each part of a study."""
