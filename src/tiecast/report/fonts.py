"""The fonts of the figures: a small one for Latin text, and others for whatever it lacks."""

import re
from dataclasses import replace
from pathlib import Path

from filelock import FileLock
from fontTools import subset
from matplotlib.font_manager import findfont, findSystemFonts, fontManager

from tiecast.runtime.atomic import atomic_path
from tiecast.runtime.folders import cache_folder

FULL, LATIN = "DejaVu Sans", "DejaVu Sans Latin"
LATIN_CHARACTERS = [*range(0x20, 0x100), *map(ord, "–—‘’“”…−←↑→↓↔")]
EAST_ASIAN_FONTS = re.compile(
    "cjk|wqy|source.?han|droid.?sans.?fallback|ipa[a-z]*g|pingfang|hiragino|arial.?unicode|msyh|meiryo|malgun",
    re.IGNORECASE,
)
"""Matches the files of the usual fonts for Chinese, Japanese and Korean on Linux, macOS and Windows."""


def font_families() -> list[str]:
    """In the order in which to try them. Matplotlib's own list lacks the fonts installed since it was first run."""
    files = sorted(path for path in findSystemFonts() if EAST_ASIAN_FONTS.search(Path(path).name))
    for path in set(files) - {font.fname for font in fontManager.ttflist}:
        fontManager.addfont(path)
    regular = findfont(FULL)
    for font in [font for font in fontManager.ttflist if font.name == FULL]:
        own = str(_latin_font(regular)) if Path(font.fname).name == Path(regular).name else font.fname
        fontManager.ttflist.append(replace(font, name=LATIN, fname=own))
    first_in_file = {font.fname: font.name for font in reversed(fontManager.ttflist) if font.fname in files}
    return [LATIN, FULL, *sorted(set(first_in_file.values()))]


def _latin_font(full: str) -> Path:
    """Matplotlib parses a whole font for each PDF that embeds it, and the full one takes longer than the figure."""
    path = cache_folder() / "DejaVuSans-Latin.ttf"
    with FileLock(path.with_suffix(".lock")):
        if not path.exists():
            options = subset.Options(layout_features=[], legacy_kern=True, notdef_outline=True)
            options.drop_tables += ["FFTM", "GDEF", "GPOS", "GSUB", "MATH"]
            subsetter = subset.Subsetter(options)
            subsetter.populate(unicodes=LATIN_CHARACTERS)
            with subset.load_font(full, options) as font, atomic_path(path) as scratch:
                subsetter.subset(font)
                font.save(scratch)
    return path
