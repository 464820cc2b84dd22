"""The same as `flockstep.eng.external`: feature files use both names."""

from flockstep.eng.external import *  # noqa: F403
