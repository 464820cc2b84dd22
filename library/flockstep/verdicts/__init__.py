"""Whether a feature joins the accepted set, and why. Start reading at `judge`."""
