from flockstep import Feature

feature = Feature(
    input=["HDL", "cholesterol"],
    transformer=lambda rows: rows["HDL"] / rows["cholesterol"],
    name="Share of HDL",
    description="How much of the cholesterol is the protective kind.",
)
