"""From votes to answers, and how far each voter can be trusted."""
