"""Features on a server: submitting, the sandbox, verdicts, review and data versions."""
