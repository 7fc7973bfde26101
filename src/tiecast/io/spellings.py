"""Words that differ only in case, in the width of their letters or by a final stop."""

import pandas as pd

from tiecast.io.table import Table
from tiecast.io.wording import examples, quoted

MOST_COMPARED = 100_000


def one_spelling(table: Table, words: pd.Series) -> pd.Series:
    """Give each word its commonest spelling. For labels and other categories, which people type."""
    counts = words.value_counts().to_dict()
    plainest_first = sorted(counts, key=lambda word: (-counts[word], len(word.encode()), word.swapcase()))
    spellings = pd.Index(plainest_first, dtype="str").to_series()
    if (folded := _folded(spellings)).is_unique:
        return words
    usual = spellings.groupby(folded).transform("first")
    merged = (f"{quoted(rare)} as {quoted(common)}" for rare, common in usual[usual != spellings][:3].items())
    table.note(f"a word is the same in any letter case, so read {', '.join(merged)}.")
    return words.map(usual)


def note_lookalikes(table: Table, distinct: pd.Series, what: str) -> None:
    """For ids, which machines often tell apart by case alone, and which therefore stay as they are."""
    if len(distinct) <= MOST_COMPARED and not (folded := _folded(distinct)).is_unique:
        twins = distinct[folded == folded[folded.duplicated()].iloc[0]]
        table.note(f"{what} that look alike are kept apart, such as {examples(twins)}.")


def _folded(words: pd.Series) -> pd.Series:
    if not words.str.isascii().all():
        words = words.str.normalize("NFKC")
    return words.str.lower().str.removesuffix(".")
