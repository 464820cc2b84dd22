from django.apps import AppConfig


class CrowdConfig(AppConfig):
    name = "flockstep_crowd"
    label = "crowd"
