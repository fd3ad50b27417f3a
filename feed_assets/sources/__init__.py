"""Where observations come from: local files, YouTube and Apify."""
