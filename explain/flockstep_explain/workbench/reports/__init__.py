"""What each view says, as plain data. The API returns it and the pages draw it."""
