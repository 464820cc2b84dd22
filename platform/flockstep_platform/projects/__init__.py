"""Creating projects, reading their tables and managing their teams."""
