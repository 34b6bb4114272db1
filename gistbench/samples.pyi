from core.samples import *  # noqa: F403
