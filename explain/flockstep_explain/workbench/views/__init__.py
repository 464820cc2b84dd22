"""Pages and API endpoints."""
