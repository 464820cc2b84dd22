"""The names, units, value labels and concepts that explanations use."""
