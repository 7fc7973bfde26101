"""The talks' claims, as config/claims.yaml states them."""

import math
import re
from pathlib import Path
from typing import Self

import yaml
from pydantic import Field, model_validator

from tiecast.config.base import Settings


class Criterion(Settings):
    table: str | None = None
    method: str | None = None
    minus: str | None = None
    where: dict[str, str] = Field(default_factory=dict)
    at_least: float = -math.inf
    at_most: float = math.inf
    negligible: float | None = Field(None, gt=0)
    """An effect within this distance of zero is tiny. For a difference between methods, it is 0.01 by default."""

    @model_validator(mode="after")
    def _decidable(self) -> Self:
        if bool(self.table) == bool(self.method and self.minus):
            raise ValueError("give either `table`, or `method` and `minus`")
        if math.isinf(self.at_least) and math.isinf(self.at_most):
            raise ValueError("a test without `at_least` or `at_most` cannot fail")
        return self


class Claim(Settings):
    id: str
    study: str
    slide: str
    claim: str
    published: str
    datasets: tuple[str, ...] = ()
    stand_ins: tuple[str, ...] = ()
    test: Criterion | None = None
    strict: dict[str, str] | None = None
    note: str | None = None
    untestable: str | None = None
    revised: str | None = None
    """What was changed in the claim or its test after the results had been seen. The scorecard marks it."""

    @model_validator(mode="after")
    def _test_or_reason(self) -> Self:
        if (self.test is None) == (self.untestable is None):
            raise ValueError("give either `test` or `untestable`")
        return self


def slides_in(text: str | None) -> set[str]:
    """The slides that a claim or a figure names: their numbers or, in a talk without any, the title.

    Examples:
        >>> sorted(slides_in("14 and 27: Social role")), slides_in("Sparsity")
        (['14', '27'], {'Sparsity'})
    """
    return set(re.findall(r"\d+", text.partition(":")[0])) or {text} if text else set()


def read_claims(path: Path) -> list[Claim]:
    by_study = yaml.safe_load(path.read_text(encoding="utf-8"))
    return [Claim(study=study, **claim) for study, claims in by_study.items() for claim in claims]
