"""From documents to a searchable corpus, with a record of what was let in. What a document says is not judged."""

import hashlib
from collections.abc import Collection, Sequence

from dojo.kit.corpus import Provenance
from dojo.kit.documents import Chunk, Document
from dojo.kit.embedders import Embedder

from .bm25 import BM25Index
from .retriever import Retriever
from .vector_index import VectorIndex


def chunk_document(document: Document) -> list[Chunk]:
    """Cut a document in the way that you choose, and justify in your memo. It may lack headings and punctuation.

    Keep the promises at the top of chunking.py, and two more: no chunk has over 2,000 characters, and a sentence
    of up to 100 characters lies whole in at least one chunk.
    """
    raise NotImplementedError


def ingest(
    documents: Sequence[Document], trusted: Collection[str], embedder: Embedder
) -> tuple[Retriever, list[Provenance]]:
    """A `Retriever` over a `VectorIndex` and a `BM25Index`, and a `Provenance` for every document, in order.

    A document is admitted if its source is one of `trusted`, or lies in a folder that is, at any depth. So "staff"
    admits staff/hr/leave.md, but not staff-old/leave.md. Parts are joined by `/`, no entry ends in one, and letter
    case counts. A source with a `..` part is never admitted. With nothing trusted, nothing is.

    The retriever holds the `chunk_document` chunks of the admitted documents, and their records list the ids. The
    others are recorded too, but no index or embedder sees their text.
    `Provenance(source, sha256, admitted, chunk_ids)` has the hex SHA-256 (`hashlib`) of the text in UTF-8.
    """
    raise NotImplementedError
