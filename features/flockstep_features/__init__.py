"""Features on a server: submitting, confinement, judging, review and data versions."""
