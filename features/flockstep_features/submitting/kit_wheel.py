from flockstep.kit import *  # noqa: F403
