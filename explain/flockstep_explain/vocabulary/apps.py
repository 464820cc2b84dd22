from django.apps import AppConfig


class VocabularyConfig(AppConfig):
    name = "flockstep_explain.vocabulary"
    label = "readable"  # stored databases name its tables by this
