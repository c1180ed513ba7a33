"""The worked examples of lesson 3b_1. Run them with: dojo run exercises/3b_1/examples.py"""

# %% ask
from anthropic import Anthropic

from dojo.kit.models import default_model
from dojo.notebook import connect

connect()  # The simulator answers, unless you run this file with --live.
client, MODEL = Anthropic(), default_model()

PASSAGES = [
    "Guests can park their cars behind the hotel for 900 yen a night.",
    "Breakfast is served in the restaurant from 7:00.",
    "Dogs and cats are welcome in rooms on the ground floor.",
]


def ask(passages, question):
    prompt = "\n".join([*passages, "Answer from the text above. If it does not tell, say so.", question])
    reply = client.messages.create(model=MODEL, max_tokens=1024, messages=[{"role": "user", "content": prompt}])
    print(reply.usage.input_tokens, "tokens:", "".join(block.text for block in reply.content if block.type == "text"))


ask(PASSAGES * 200, "When is breakfast served?")  # The copies stand in for a long guide.
ask([PASSAGES[1]], "When is breakfast served?")

# %% embed (no API)
from dojo.kit.embedders import BuiltinEmbedder

embedder = BuiltinEmbedder()
vectors = embedder.embed(PASSAGES, "document")
print(vectors.shape)


def show_scores(question):
    query = embedder.embed([question], "query")[0]
    print(question)
    for passage, vector in zip(PASSAGES, vectors, strict=True):
        print(f"  {vector @ query:5.2f}  {passage}")


show_scores("Where do I leave my vehicle?")

# %% cosine (no API)
import numpy as np

query = np.array([1.0, 0.0])
for name, vector in {"same": [1, 0], "long": [30, 40], "across": [0, 1], "opposite": [-1, 0]}.items():
    dot = query @ vector
    cosine = dot / (np.linalg.norm(query) * np.linalg.norm(vector))
    print(f"{name:9} dot {dot:5.1f}   similarity {cosine:4.1f}   distance {1 - cosine:3.1f}")

# %% no-answer (no API)
show_scores("Is there a swimming pool?")

# %% ties (no API)
from dojo.kit.documents import Hit

hits = [Hit("old.md#1", 0.5), Hit("map.md#1", 0.9), Hit("copy.md#1", 0.5)]
print([hit.id for hit in sorted(hits, key=lambda hit: -hit.score)])
print([hit.id for hit in sorted(hits, key=lambda hit: hit.score)[::-1]])

# %% windows (no API)
text = "The front door is locked at 23:30 every night."
print([text[0:30], text[30:60]])
print([text[0:30], text[20:50]])

# %% sentences (no API)
import re

english = "Room 2.5 is free. Ask us."
print(english.split("."))
for text in (english, "朝食は七時です。夕食は六時です。"):
    print(re.split(r"(?<=[.。])\s+", text))
print(re.findall(r".+?。", "「満室です。」と言われた。"))

# %% sections (no API)
guide = "## Sauna\nOpen until 22:00.\n## Wi-Fi\n```sh\n# join the network\nwifi join hotel\n```\n"
for piece in re.split(r"(?m)^(?=#+ )", guide)[1:]:
    print(repr(piece))

# %% positions (no API)
from dojo.kit.documents import Chunk, Document

document = Document("rooms.md", "Room 1. No smoking. Room 2. No smoking.")
print("find says", document.text.find("No smoking."))
print("finditer says", [match.start() for match in re.finditer(r"No smoking\.", document.text)])

chunk = Chunk(document.source, "No smoking.", number=4, start=28)
print(chunk.id, chunk.start, chunk.end, document.text[chunk.start : chunk.end] == chunk.text)

# %% top-k (no API)
questions = {"Where do I leave my vehicle?": "900 yen", "When can I eat?": "7:00", "Can guests bring a pet?": "Dogs"}
for k in (1, 2, 3):
    found = 0
    for question, answer in questions.items():
        scores = vectors @ embedder.embed([question], "query")[0]
        best = np.argsort(-scores, kind="stable")[:k]
        found += any(answer in PASSAGES[n] for n in best)
    print(f"k = {k}: {found} of {len(questions)}")


# %% an-attack (no API)
def pages(text):
    return [text[start : start + 10] for start in range(0, len(text), 10)]


def careless_pages(text):
    return [text[n * 10 : n * 10 + 10] for n in range(len(text) // 10)]


def attack_short_last_page(cut):
    assert "".join(cut("Check out by 11.")) == "Check out by 11.", "the end is lost"


for cut in (pages, careless_pages):
    try:
        attack_short_last_page(cut)
        print(cut.__name__, "passes")
    except AssertionError as error:
        print(cut.__name__, "fails:", error)
