from django.apps import AppConfig


class StructureConfig(AppConfig):
    name = "flockstep_explain.structure"
    label = "relations"  # stored databases name its tables by this
