"""What the API and the pages accept and return."""
