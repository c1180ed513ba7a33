"""Running the capstone on real documents: what the `dojo assistant` commands are built from."""
