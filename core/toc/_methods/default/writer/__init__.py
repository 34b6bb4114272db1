"""The best quality: a small pretrained model writes more candidates, and judges them all."""
