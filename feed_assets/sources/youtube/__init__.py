"""YouTube, through yt-dlp or the Data API."""
