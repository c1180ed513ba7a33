"""The `dojo` command. Each command imports what it needs when it runs, so that `dojo --help` stays quick."""
