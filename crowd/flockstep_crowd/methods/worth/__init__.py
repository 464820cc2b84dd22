"""What a study's answers add to a model, and where that model is still weak."""
