from feed_assets.cli.main import main

main()
