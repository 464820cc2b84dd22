"""Durable background work: a row in the database is the job, and Huey only announces it."""
