"""Turns labelled data into the windows and targets that an encoder is trained on."""
