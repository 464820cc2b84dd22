from django.apps import AppConfig


class FeaturesConfig(AppConfig):
    name = "flockstep_features"
    label = "features"
