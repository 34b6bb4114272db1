from core.charts import *  # noqa: F403
