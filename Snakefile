# tilewise: split the input into parquet blocks, fan out the jobs, and merge the results.

from snakemake.utils import min_version

min_version("9.27")


include: "rules/common.smk"
include: "rules/hooks.smk"
include: "rules/correlate/common.smk"
include: "rules/correlate/matrix.smk"
include: "rules/correlate/report_inputs.smk"
include: "rules/correlate/cluster.smk"
include: "rules/correlate/report.smk"
include: "rules/correlate/network.smk"
include: "rules/align/common.smk"
include: "rules/align/pairs.smk"


rule all:
    default_target: True
    input:
        correlate_results(),
        align_results(),
