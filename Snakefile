# tilewise: split the input into parquet blocks, fan out the jobs, and merge the results.

import sys

from snakemake.utils import min_version

min_version("9.27")

sys.path.insert(0, os.path.join(str(workflow.current_basedir), "src"))  # In a clone

from tilewise.workflow.plan import Plan, default_config
from tilewise.workflow.resources import per_input_byte

# A default config is read only when none is given, so that its jobs never join a user's.
if not config and not workflow.configfiles:

    configfile: default_config()


plan = Plan(config, workflow, rules, checkpoints)
correlate, align, tables, optimize = plan.sections.values()

if not plan.is_module:

    report: "rules/report.rst"


wildcard_constraints:
    section="|".join(plan.sections),
    name="[^/]+",
    part=r"\d+|whole",


include: "rules/provenance.smk"


# Only the sections in use, since every run and every job on a cluster parses them.
if correlate.jobs:

    include: "rules/correlate/read.smk"
    include: "rules/correlate/groups.smk"
    include: "rules/correlate/measures.smk"
    include: "rules/correlate/cluster.smk"
    include: "rules/correlate/interpret.smk"
    include: "rules/correlate/network.smk"
    include: "rules/correlate/report.smk"


if align.jobs:

    include: "rules/align.smk"


if tables.jobs:

    include: "rules/tables.smk"


if optimize.jobs:

    include: "rules/optimize.smk"


rule all:
    default_target: True
    input:
        plan.results,
