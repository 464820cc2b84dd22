from sklearn.cluster import KMeans
from sklearn.preprocessing import StandardScaler

from flockstep import Feature

feature = Feature(
    input=["LDL", "HDL", "glucose"],
    transformer=[StandardScaler(), KMeans(n_clusters=3, random_state=0)],
    name="Blood profile",
    description="The distance to each of three typical sets of blood tests.",
)
