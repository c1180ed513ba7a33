"""A candidate in a new interpreter, for where there is no nursery."""

from dojo.running.workers import collect_garbage_rarely, take_streams

if __name__ == "__main__":
    collect_garbage_rarely()
    from dojo.plugin.exam.candidate import serve

    serve(*take_streams())
