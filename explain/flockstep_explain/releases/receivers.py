from typing import Any

from django.dispatch import receiver

from flockstep_platform.signals import tidying


@receiver(tidying)
def tidy(**kwargs: Any) -> None:
    from flockstep_explain.releases.services import forget_old_batches

    forget_old_batches()
