"""The `dojo` command. Each command imports whatever is slow only when it runs, so that `dojo --help` stays quick."""
