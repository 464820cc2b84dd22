"""Running a project's features and giving them verdicts. Start reading at `jobs`."""
