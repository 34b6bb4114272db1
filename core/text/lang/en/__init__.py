"""What Gistbench knows of English: word lists and parts of speech."""
