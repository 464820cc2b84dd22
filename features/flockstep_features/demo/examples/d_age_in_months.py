from flockstep import Feature

feature = Feature(
    input="age",
    transformer=lambda years: years * 12,
    name="Age in months",
    description="A new unit, and no new information.",
)
