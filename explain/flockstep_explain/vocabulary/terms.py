from flockstep.vocabulary.terms import *  # noqa: F403
