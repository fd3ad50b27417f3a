"""The one logger. The CLI prints it, and Dagster keeps it in the run's log."""

import logging

log = logging.getLogger("feed_assets")
