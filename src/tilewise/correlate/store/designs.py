"""The design that a job's blocks were made by, so that an edit to the annotations which leaves it
as it was remakes nothing. The Snakefile imports this module."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from tilewise.correlate.read.settings import DesignSettings
from tilewise.runtime import fingerprint
from tilewise.runtime.atomic import replacing
from tilewise.runtime.errors import InputError


@dataclass(frozen=True)
class DesignRecord:
    path: str = ""
    label: str = ""  # It changes whenever the design may have.
    stamp: str = ""  # Of the settings and the annotations

    def write(self, listed: Any, design: Any) -> None:
        with replacing(Path(self.path)) as temporary:
            temporary.write_text(json.dumps([self.label, self.stamp, listed, asdict(design)]))

    @classmethod
    def current(cls, path: Path, settings: DesignSettings, stamp: str) -> "DesignRecord":
        stamp = fingerprint.of_text(f"{settings} {stamp}")
        label, earlier, listed, design = json.loads(path.read_text()) if path.exists() else [""] * 4
        record = cls(str(path), label, stamp)
        if stamp == earlier:
            return record
        if listed:
            from tilewise.correlate.read.design import Listed, read_design  # It needs numpy.

            with suppress(InputError):  # The step will report it.
                if asdict(now := read_design(Listed(*listed), settings)) == design:
                    record.write(listed, now)
                    return record
        return replace(record, label=fingerprint.of_text(label + stamp))
