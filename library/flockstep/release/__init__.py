"""A release's folder, and how it turns new rows into predictions. Start reading at `folder`."""
