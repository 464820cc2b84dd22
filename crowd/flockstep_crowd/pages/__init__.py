"""The crowd's pages: a module for each part of a study."""
