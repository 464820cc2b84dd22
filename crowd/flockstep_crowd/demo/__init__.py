"""A project of drawn pictures, and a simulated crowd that studies them."""
