from core.toc import *  # noqa: F403
