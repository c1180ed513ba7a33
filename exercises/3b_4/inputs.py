"""What the checks of this module share."""

from io import BytesIO

from PIL import Image

from dojo.checking.retrieval import sample_chunks
from dojo.kit.models import DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Simulator

QUESTION = "How many days of paid leave do employees get?"


def picture(kind, side=8):
    content = BytesIO()
    Image.new("RGB", (side, side), "tomato").save(content, kind)
    return content.getvalue()


def only_exchange(api, after=0):
    made = api.answered[after:]
    assert len(made) == 1, tr("Expected one request, but {count} were made. Each is paid for.", count=len(made))
    return made[0]


def blocks_of(exchange, kind):
    """The blocks of one type in the request's messages."""
    contents = [message["content"] for message in exchange.request["messages"]]
    lists = [[{"type": "text", "text": content}] if isinstance(content, str) else content for content in contents]
    return [block for blocks in lists for block in blocks if block["type"] == kind]


def citations_of(exchange):
    return [citation for block in exchange.response["content"] for citation in block.get("citations") or ()]


def handbook(reference):
    return [chunk for chunk in sample_chunks(reference, "en") if chunk.source == "en/handbook.md"]


def fixed_run(impl, reference, monkeypatch):
    """The learner's comparison on the data and the model that the memo quotes, whatever the options are."""
    monkeypatch.setenv("DOJO_MODEL", DEFAULT_MODEL)
    sim = Simulator()
    return impl.load("3b_4/step4_measure.py::compare_citations")(sim.client(), handbook(reference), QUESTION, sim.clock)


def require_refusal(build, path, content, what):
    path.write_bytes(content)
    try:
        build(path)
    except ValueError as error:
        assert path.name in str(error), tr(
            "The error {error!r:.100} does not say which file it is about.", error=str(error)
        )
    else:
        raise AssertionError(
            tr("{what} should raise ValueError. Otherwise it is uploaded only to be refused.", what=what)
        )
