# tilewise: split the input into parquet blocks, fan out the jobs, and merge the results.

from snakemake.utils import min_version

min_version("9.27")


report: "rules/report.rst"


include: "rules/common.smk"
include: "rules/start_up.smk"
include: "rules/resources.smk"
include: "rules/outdated.smk"
include: "rules/hooks.smk"
include: "rules/provenance.smk"


# Only the sections in use, since every run and every job on a cluster parses them.
if "correlate" in JOBS or "optimize" in JOBS:

    include: "rules/correlate/common.smk"
    include: "rules/correlate/resources.smk"
    include: "rules/correlate/matrix.smk"
    include: "rules/correlate/report_inputs.smk"
    include: "rules/correlate/cluster.smk"
    include: "rules/correlate/report.smk"
    include: "rules/correlate/network.smk"


if "align" in JOBS:

    include: "rules/align/common.smk"
    include: "rules/align/resources.smk"
    include: "rules/align/pairs.smk"


if "tables" in JOBS:

    include: "rules/tables/common.smk"
    include: "rules/tables/read.smk"
    include: "rules/tables/steps.smk"


if "optimize" in JOBS:

    include: "rules/optimize/common.smk"
    include: "rules/optimize/resources.smk"
    include: "rules/optimize/search.smk"


rule all:
    default_target: True
    input:
        all_results(),
