from flockstep import Feature

feature = Feature(
    input="glucose",
    transformer=lambda glucose: glucose.rank(pct=True),
    name="Glucose rank",
    description="A common mistake: a rank depends on who else is in the batch.",
)
