"""A deletion that fails costs the reference no other deletion, and no output."""

import anthropic
import pytest

from dojo.kit.documents import Document
from dojo.kit.models import DEFAULT_MODEL
from dojo.sim import CodeRun, Reply, Simulator
from dojo.sim.errors import ApiError

OUTPUTS = {"a.png": b"a", "b.png": b"b", "c.png": b"c"}


def refusing_to_delete(position):
    """Position 0 is the upload, and the outputs follow."""
    sim, refused = Simulator(), []

    def refuse(request):
        refused.append(list(sim.files)[position])
        return "Done."

    def serve(request, serve=sim.files.serve):
        if request.method == "DELETE" and request.url.path.endswith(refused[0]):
            raise ApiError("Forbidden", "", status=403)
        return serve(request)

    sim.files.serve = serve
    return sim.script(Reply(CodeRun(files=OUTPUTS), "So.", stop="pause_turn"), refuse), refused


@pytest.mark.parametrize("position", range(4))
def test_a_report_saves_every_output_and_deletes_the_rest(model_answer, tmp_path, position):
    sim, refused = refusing_to_delete(position)
    corpus_report = model_answer.load("assistant/corpus_report.py::corpus_report")
    with pytest.raises(anthropic.PermissionDeniedError):
        corpus_report(sim.client(), [Document("a.md", "Water daily.")], tmp_path / "out")
    assert list(sim.files) == refused
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == OUTPUTS


@pytest.mark.parametrize("position", range(4))
def test_a_comparison_deletes_the_rest(model_answer, position):
    sim, refused = refusing_to_delete(position)
    with pytest.raises(anthropic.PermissionDeniedError):
        model_answer.load("3b_6/step4_measure.py::compare")(sim.client(), "n\n1\n", "Why?", DEFAULT_MODEL, sim.clock)
    assert list(sim.files) == refused
