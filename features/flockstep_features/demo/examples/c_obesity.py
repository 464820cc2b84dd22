from flockstep import Feature

feature = Feature(
    input="body mass index",
    transformer=lambda bmi: bmi >= 30,
    name="Obese",
    description="A body mass index of 30 or more.",
)
