"""The table of results: each row is a ratio, with its target and whether that is met."""

from dataclasses import dataclass, field

_HEADER = ("Work", "dojo", "Beside", "Its time", "Ratio", "Target", "Result")


@dataclass
class Figures:
    """Rows by section. A row without a target is only reported."""

    sections: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)
    section: str = ""

    def faster(self, work, ours, peer, theirs, *, at_least=None):
        targets = {f"≥ {at_least:g}×": theirs / ours >= at_least} if at_least else {}
        self._add(work, _time(ours), peer, _time(theirs), f"{theirs / ours:.2f}× as fast", targets=targets)

    def slower(self, work, ours, peer, theirs, *, at_most=None):
        targets = {f"≤ {at_most:g}×": ours / theirs <= at_most} if at_most else {}
        self._add(work, _time(ours), peer, _time(theirs), f"{ours / theirs:.2f}× as long", targets=targets)

    def growth(self, work, large, small_input, small):
        """The input was ten times the size. The allowance is for sorting and for the processor's caches."""
        self.slower(work, large, small_input, small, at_most=13)

    def memory(self, work, megabytes, *, under=None):
        targets = {f"< {under:,} MB": megabytes < under} if under else {}
        self._add(work, f"{megabytes:,.0f} MB", "", "", "", targets=targets)

    def _add(self, *cells, targets):
        missed = [target for target, met in targets.items() if not met]
        result = "**missed**" if missed else "met" if targets else ""
        self.sections.setdefault(self.section, []).append((*cells, ", ".join(targets), result))

    def markdown(self):
        lines = []
        for title, rows in self.sections.items():
            table = [_HEADER, ("---",) * len(_HEADER), *rows]
            lines += [f"### {title}", "", *(f"| {' | '.join(row)} |" for row in table), ""]
        return "\n".join(lines)


def _time(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"
