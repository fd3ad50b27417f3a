# For `dagster dev` in this checkout. It shares its history with `feed run` and `feed ui` on ./warehouse.
compute_logs:
  class: NoOpComputeLogManager
  module: dagster._core.storage.noop_compute_log_manager
concurrency:
  runs:
    max_concurrent_runs: 3
event_log_storage:
  class: PooledEventLog
  config:
    base_dir: warehouse/dagster/history
  module: feed_assets.defs.event_log
nux:
  enabled: false
python_logs:
  python_log_level: INFO
run_queue:
  dequeue_interval_seconds: 1
run_storage:
  class: SqliteRunStorage
  config:
    base_dir: warehouse/dagster/history
  module: dagster._core.storage.runs
schedule_storage:
  class: SqliteScheduleStorage
  config:
    base_dir: warehouse/dagster/schedules
  module: dagster._core.storage.schedules
telemetry:
  enabled: false
