"""What was done to make a job's blocks, as `input.txt` tells it and as a paper would."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from tilewise.correlate.prepare.preparation import VALUES
from tilewise.correlate.read.description import describe_join
from tilewise.correlate.read.design import Design
from tilewise.correlate.store.correction import Correction
from tilewise.correlate.store.joined import Joined
from tilewise.runtime.errors import counted, quoted


@dataclass(frozen=True)
class Done:
    joined: Joined
    design: Design
    correction: Correction | None
    available: int  # The features, before the most variable were chosen

    def lines(self, blocks: int) -> Iterator[str]:
        joined, design, top = self.joined, self.design, self.joined.feature_count
        sources = [study.source for study in joined.studies]
        for source, preparation in zip(sources, joined.preparations, strict=True):
            yield from [*source.describe(), VALUES + preparation.description]
        if design.choice:
            kept, read = sum(design.kept), len(design.kept)
            yield f"samples: kept the {kept:,} of {read:,} whose {design.choice}"
        yield from describe_join(sources, joined.shared)
        if correction := self.correction:
            before, after = correction.explained
            yield (
                f"batches: corrected for {self._batches(correction)}; they explained {before:.1%} "
                f"of the variance, and now {after:.1%}"
            )
        is_all = top == self.available
        used = counted(top, "feature") if is_all else f"the {top:,} most variable features"
        yield f"using {used}, in {counted(blocks, 'block')} of {joined.settings.between}"

    def record(self) -> dict[str, Any]:
        """Return what the later steps need to know of it."""
        return {
            "methods": [*self._methods()],
            "is_of_counts": any(own.is_of_counts for own in self.joined.preparations),
            "correction": self.correction and vars(self.correction),
        }

    def _methods(self) -> Iterator[str]:
        joined, design, several = self.joined, self.design, self.joined.studies[1:]
        shared, samples = int(joined.shared[0].sum()), len(design.kept)
        source = f"were joined from {len(joined.studies)} studies" if several else "were read"
        yield f"The values of {counted(shared, 'feature')} in {samples:,} samples {source}."
        if design.choice:
            yield f"The {sum(design.kept):,} samples whose {design.choice} were kept."
        methods = [preparation.method for preparation in joined.preparations]
        if len({*methods}) == 1:
            yield f"In each study, {methods[0]}." if several else f"{_capital(methods[0])}."
        else:
            for study, method in zip(joined.studies, methods, strict=True):
                yield f"In {study.source.path.name}, {method}."
        if correction := self.correction:
            shifts = " (their means only, as a batch had one sample)" * correction.only_shifts
            yield (
                f"Batch effects{shifts} were removed by ComBat with parametric priors, as in sva, "
                f"for {self._batches(correction)}."
            )
        if (top := joined.feature_count) < self.available:
            yield f"The {top:,} features of highest variance were used."
        elif top < shared:
            yield f"This left {counted(top, 'feature')}."

    def _batches(self, correction: Correction) -> str:
        kept = " and ".join(map(quoted, correction.keep))
        count = len({*correction.batches})
        return f"the {count:,} batches of {quoted(correction.column)}{kept and ', keeping '}{kept}"


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]
