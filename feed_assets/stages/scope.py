"""Which channels a stage works on."""

from feed_assets.engine.stage import Gate

LIVE_CHANNELS = "select channel_id from live_channels"
# A live channel needs a GO first.
PREFLIGHT = Gate("preflight_verdicts", "select channel_id from cleared_channels")
