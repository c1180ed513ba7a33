"""Invented text whose words follow Zipf's law, so that queries hold common words as real ones do."""

import numpy as np


def zipf_tokens(count, length, seed):
    rng = np.random.default_rng(seed)
    weights = 1 / np.arange(1, 50_001)
    words = np.array([f"w{rank}" for rank in range(len(weights))], dtype=object)
    lengths = rng.integers(length // 2, length * 3 // 2, count)
    drawn = rng.choice(words, lengths.sum(), p=weights / weights.sum())
    return [part.tolist() for part in np.split(drawn, lengths.cumsum()[:-1])]


def zipf_texts(count, length=300):
    return [" ".join(words) for words in zipf_tokens(count, length, 1)]


def write_documents(folder, texts):
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number}.md").write_text(text, encoding="utf-8")
    return folder
