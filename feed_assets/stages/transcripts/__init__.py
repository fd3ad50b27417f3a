"""One transcript for each video: fetched if need be, chosen among its tracks, and cut into passages."""
