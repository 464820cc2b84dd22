import numpy as np

from flockstep import Feature

feature = Feature(
    input="log triglycerides",
    transformer=np.exp,
    name="Triglycerides",
    description="Back on the scale that a laboratory reports.",
)
