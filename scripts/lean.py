"""Imported first by the adapters of jobs that need neither pandas nor scipy, to hide those.

numba, fastcluster and pyarrow import them if they can, in 0.2 s, for parts that no job uses. The
same goes for pyarrow's remote file systems.
"""

import sys

HIDDEN = {"pandas", "scipy", *(f"pyarrow._{fs}" for fs in ("s3fs", "gcsfs", "azurefs", "hdfs"))}


class WithoutExtras:
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name in HIDDEN:
            raise ModuleNotFoundError(f"this job does without {name}; see {__file__}", name=name)


sys.meta_path.insert(0, WithoutExtras())
