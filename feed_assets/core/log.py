"""The one logger. The CLI prints it, and Dagster keeps it in the run's log. No secret reaches either."""

import logging

from feed_assets.core.secrets import redact


def _without_secrets(record: logging.LogRecord) -> bool:
    record.msg, record.args = redact(record.getMessage()), ()
    return True


log = logging.getLogger("feed_assets")
log.addFilter(_without_secrets)
