"""Stage 1: the learner's observation of semantic search agrees with what it really does."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

from dojo.checking.retrieval import chunks_of, filled, ids, require_as_documented, sample_chunks
from dojo.kit.documents import Chunk
from dojo.kit.embedders import BuiltinEmbedder
from dojo.language import tr

REPORTS = [
    ("en", "INC-4174", "Wasps built a nest above the canteen window, so lunch moved to the garden for a week."),
    ("en", "INC-2580", "A crate of basil was sent to a bakery instead of a restaurant, and the chef telephoned."),
    ("ja", "SYS-6512", "サイン会の当日に著者の乗った電車が遅れ、開始を一時間繰り下げました。"),
    ("ja", "SYS-7309", "予約した絵本が別の店に届き、お客様に翌日まで待っていただきました。"),
]
QUESTIONS = {"en": ["What caused incident {}?", "incident report {}"], "ja": ["障害{}の原因は？", "{}の障害報告"]}


@pytest.mark.baseline("3b_2/step1_baseline.py::rank_of_planted")
def test_rank_of_a_planted_identifier(impl, reference, rng, save_table):
    """A report with a new identifier is planted in the sample corpus, and then searched for."""
    rank_of_planted = impl.load("3b_2/step1_baseline.py::rank_of_planted")
    vector_index = impl.load("assistant/vector_index.py::VectorIndex")
    rows = []
    for lang, identifier, report in REPORTS:
        chunks, query = sample_chunks(reference, lang), rng.choice(QUESTIONS[lang]).format(identifier)
        planted = Chunk("planted.md", f"## {identifier}\n{report}")
        ranking = ids(filled(vector_index(BuiltinEmbedder()), [*chunks, planted]).search(query, 1000))
        actual, given = ranking.index(planted.id) + 1, list(chunks)

        reported = rank_of_planted(given, planted, query, BuiltinEmbedder())
        assert reported == actual, tr(
            "For {query!r} the planted chunk comes in at rank {actual}, but you report {reported!r}. Ranks count "
            "from 1, and a miss can be anywhere, so ask the index for every chunk.",
            query=query,
            actual=actual,
            reported=reported,
        )
        assert given == chunks, tr(
            "rank_of_planted changed the list that it was given, so the next experiment would start from a "
            "different corpus. Add the planted chunk to the index, not to the list."
        )
        rows.append({"query": query, "rank": actual, "of": len(ranking)})
    echoes = [Chunk(f"echo-{number}.md", query) for number in range(rng.randint(130, 150))]
    reported = rank_of_planted(echoes, planted, query, BuiltinEmbedder())
    assert reported == len(echoes) + 1, tr(
        "Behind {count} chunks that repeat the query, the planted one comes last, but you report {reported!r}. "
        "Ask the index for every chunk, the planted one included.",
        count=len(echoes),
        reported=reported,
    )
    twin = Chunk(planted.source, planted.text, 2)
    for chunks, wanted in [([], 1), ([planted], 2)]:
        found = rank_of_planted(chunks, twin, query, BuiltinEmbedder())
        require_as_documented(found, wanted, "rank_of_planted", (chunks, twin))
    save_table(tr("Where semantic search ranks a planted identifier"), rows, simulated=False)


@pytest.mark.baseline("3b_2/step1_baseline.py::missed_identifiers")
def test_which_identifiers_are_missed(impl, reference, rng):
    """Every incident number of the sample corpus is searched for, at several values of k."""
    missed_identifiers = impl.load("3b_2/step1_baseline.py::missed_identifiers")
    chunks = sample_chunks(reference)
    index = filled(impl.load("assistant/vector_index.py::VectorIndex")(BuiltinEmbedder()), chunks)
    holders = {found: chunk.id for chunk in chunks for found in re.findall(r"[A-Z]{3}-\d{4}", chunk.text)}
    for k in (1, 3, 8):
        identifiers = rng.sample(sorted(holders), 20)
        actual = [name for name in identifiers if holders[name] not in ids(index.search(name, k))]

        reported = missed_identifiers(chunks, identifiers, BuiltinEmbedder(), k)
        for name in identifiers:
            assert (name in reported) == (name in actual), tr(
                "With k={k}, you misjudge whether semantic search finds {name}. Pass k to the search, "
                "and look for the identifier in the text of each hit.",
                k=k,
                name=name,
            )
        assert reported == actual, tr(
            "You report {reported}. List each miss once, in the order that you were given.", reported=reported
        )

    # Every text gets the same vector, so the chunks rank in the order in which they were added.
    level = SimpleNamespace(embed=lambda texts, input_type: np.ones((len(texts), 2), dtype=np.float32))
    chunks = chunks_of("inc-1 and A+B", "INC-2.", "障害INC-3の件", "INC-4 INC-2")
    identifiers = ["INC-9", "INC-4", "INC-3", "INC-2", "INC-1", "A+B", "INC.2"]
    for given, options, wanted in [
        (chunks, {}, ["INC-9", "INC-4", "INC-1", "INC.2"]),
        (chunks, {"k": 50}, ["INC-9", "INC-1", "INC.2"]),
        ([], {}, identifiers),
    ]:
        found = missed_identifiers(given, list(identifiers), level, **options)
        require_as_documented(found, wanted, "missed_identifiers", (options, [chunk.text for chunk in given]))

    # An identifier is in three chunks, and only the middle one is a hit, because its text is the query.
    chunks = chunks_of("Wasps in the canteen, see INC-2.", "INC-2", "INC-2 was closed after a week of rain.")
    found = missed_identifiers(chunks, ["INC-2"], BuiltinEmbedder(), 1)
    require_as_documented(found, [], "missed_identifiers", ({"k": 1}, [chunk.text for chunk in chunks]))
