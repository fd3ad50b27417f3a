"""The check before any spend: is it the right channel, is it worth having, and what will it cost."""
