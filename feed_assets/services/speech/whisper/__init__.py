"""Whisper on this machine's processor, without PyTorch."""
