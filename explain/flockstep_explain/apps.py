from django.apps import AppConfig


class ExplainConfig(AppConfig):
    name = "flockstep_explain"
    label = "explain"
