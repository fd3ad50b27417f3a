load_from:
  - python_module: feed_assets.definitions
