from flockstep import Feature

SEEN = {}


class Centred:
    def fit(self, x):
        SEEN["spread"], middle = float(x.std()), float(x.median())
        self.shift = lambda values: values - middle
        return self

    def transform(self, x):
        return self.shift(x) / SEEN["spread"]


feature = Feature(["width", "depth"], [lambda t: t.prod(axis=1), Centred()], name="Centred area")
