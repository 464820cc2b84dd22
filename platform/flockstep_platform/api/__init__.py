"""The API of projects, teams and jobs, and what every endpoint shares."""
