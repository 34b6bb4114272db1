"""Transcripts: their cues, times and speakers, whatever format carried them."""
