"""The commands, by who uses them and when. Each file has an `app`, which `main` takes the commands from."""
