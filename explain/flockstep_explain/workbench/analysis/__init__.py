"""The arithmetic behind the views: plain functions, with no Django."""
