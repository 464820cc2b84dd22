from django.apps import AppConfig
from django.utils.module_loading import autodiscover_modules


class PlatformConfig(AppConfig):
    name = "flockstep_platform"
    label = "platform"

    def ready(self) -> None:
        autodiscover_modules("job_kinds")
        autodiscover_modules("receivers")
