"""What the workflows do, as commands that can be run and tested anywhere."""
