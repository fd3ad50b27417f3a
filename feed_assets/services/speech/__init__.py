"""Speech to text: finding speech in a recording, and hearing it with Whisper or on a server."""
