"""Step 2: the reasons' phrases, sorted into clusters that the owner can edit."""
