"""What this module's checks share: the test of a diagnosis, and the requests that stages 4 and 5 measure."""

from copy import deepcopy

from dojo.checking.retrieval import sample_chunks
from dojo.kit import sample
from dojo.kit.models import DEFAULT_MODEL
from dojo.language import tr
from dojo.sim import Simulator

SHORT = "Answer from the documents, in one or two sentences. If they do not tell, say so."


def require_diagnosis(impl, wanted, story, previous, request, usage, seconds):
    given = deepcopy([previous, request])
    found = impl.load("assistant/cache_diagnosis.py::diagnose")(*given, usage, seconds)
    assert found == wanted, tr(
        "{story}: {cache_creation_input_tokens} tokens were written and {cache_read_input_tokens} read. That is "
        "{wanted!r}, but you say {found!r}, which would send someone after the wrong fault. Apply the "
        "docstring's tests in their order.",
        story=story,
        cache_creation_input_tokens=usage.cache_creation_input_tokens,
        cache_read_input_tokens=usage.cache_read_input_tokens,
        wanted=wanted,
        found=found,
    )
    assert given == [previous, request], tr("diagnose changed a request. Leave out the markers in a copy.")


def rag_requests(reference, model, system):
    """Ten questions, each with three chunks of which one answers it."""
    chunks = sample_chunks(reference, "en")
    document_blocks = reference.load("assistant/grounding.py::document_blocks")
    requests = []
    for query in sample.queries("en")[:10]:
        found = sorted(chunks, key=lambda chunk: not query.answered_by(chunk))[:3]
        content = [*document_blocks(found), {"type": "text", "text": query.text}]
        messages = [{"role": "user", "content": content}]
        requests.append({"model": model, "max_tokens": 2048, "system": system, "messages": messages})
    return requests


def fixed_runs(impl, reference):
    """The learner's comparison on the data and the model that the memo quotes, whatever the options are."""
    compare = impl.load("3b_5/step4_measure.py::compare")
    background = [d.text for d in sample.documents("en") if d.source in ("en/handbook.md", "en/growing.md")]
    ten = rag_requests(reference, DEFAULT_MODEL, "\n\n".join([SHORT, *background]))
    batches = {
        "ten_long": ten,
        "one_long": ten[:1],
        # Without documents, since citations add instructions of their own to the prefix.
        "ten_short": [
            {
                **request,
                "system": SHORT,
                "messages": [{"role": "user", "content": request["messages"][0]["content"][-1:]}],
            }
            for request in ten
        ],
    }
    simulators = {name: Simulator() for name in batches}
    return {name: compare(sim.client(), batches[name], sim.clock) for name, sim in simulators.items()}
