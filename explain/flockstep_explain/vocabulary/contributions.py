from flockstep.vocabulary.contributions import *  # noqa: F403
