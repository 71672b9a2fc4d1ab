# In: an expression matrix, or several. Out: its prepared values, as blocks and as one file, and
# `input.txt`, which says how it was read and prepared.


wildcard_constraints:
    **correlate.wildcards,
    study="[0-9a-f]+",
    cohort="[^/]+",


rule parse_part:
    input:
        files=correlate.study_files,
        records=plan.records,
    output:
        folder=directory("results/cache/correlate/{name}/parts/{study}/{part}"),
    log:
        "logs/correlate/{name}/parse/{study}-{part}.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.parse_threads
    resources:
        **correlate.costs.parse(),
    params:
        launch=plan.launch,
        recipe=correlate.part_recipe,
        settings=correlate.split_settings,
        parts=correlate.part_count,
        studies=correlate.study_count,
        matrix=correlate.study_input,
    message:
        "{wildcards.name}: reading {params.matrix}, part {wildcards.part}"
    shell:
        "{params.launch:q} correlate/parse_part --matrix={params.matrix:q}"
        " --settings {params.settings:q} --studies {params.studies} --part {wildcards.part}"
        " --parts {params.parts} --folder {output.folder:q} --threads {threads} --log {log:q}"


checkpoint split_matrix:
    input:
        files=correlate.input_files,
        parts=correlate.parsed_parts,
        records=plan.records,
    output:
        blocks=directory("results/cache/correlate/{name}/blocks"),
        description="results/correlate/{name}/input.txt",
    log:
        "logs/correlate/{name}/split.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.split_threads
    resources:
        **correlate.costs.split(),
    params:
        launch=plan.launch,
        recipe=correlate.blocks_recipe,
        settings=correlate.split_settings,
        matrices=correlate.matrix_arguments,
        design=correlate.study.design_settings,
        record=correlate.study.design_record,
    message:
        "{wildcards.name}: splitting its input into blocks"
    shell:
        "{params.launch:q} correlate/split_matrix --matrices {params.matrices:q}"
        " --parts {input.parts:q} --settings {params.settings:q} --design {params.design:q}"
        " --record {params.record:q} --blocks {output.blocks:q}"
        " --description {output.description:q} --threads {threads} --log {log:q}"


# Snakemake does not ask whether a job that waits for a checkpoint is out of date. This rule does the
# waiting, so that a result is checked even when the blocks are gone. Each step has a file of its own,
# as renewing a shared one would rerun them all.
rule gather_blocks:
    input:
        correlate.blocks,
    output:
        done=temp(touch("results/cache/correlate/{name}/blocks-for-{step}")),
    priority: 1
    localrule: True


rule describe_values:
    input:
        done="results/cache/correlate/{name}/blocks-for-values",
        records=plan.records,
    output:
        described="results/correlate/{name}/values.tsv",
        embedded="results/correlate/{name}/annotations.tsv",
        preparation="results/correlate/{name}/preparation.json",
    log:
        "logs/correlate/{name}/values.log",
    priority: 1  # The heatmaps wait for it.
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.reading_blocks(),
    params:
        launch=plan.launch,
        recipe=correlate.values_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: describing the values"
    shell:
        "{params.launch:q} correlate/describe_values --blocks {params.blocks:q}"
        " --values {output.described:q} --log {log:q}"


rule write_prepared:
    input:
        done="results/cache/correlate/{name}/blocks-for-prepared",
        records=plan.records,
    output:
        prepared="results/correlate/{name}/prepared.parquet",
    log:
        "logs/correlate/{name}/prepared.log",
    priority: -1  # No other step waits for it.
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.prepared(),
    params:
        launch=plan.launch,
        recipe=correlate.prepared_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: writing the prepared values"
    shell:
        "{params.launch:q} correlate/write_prepared --blocks {params.blocks:q}"
        " --prepared {output.prepared:q} --log {log:q}"


# Whether the prepared values are few enough to write unasked is known only after the checkpoint.
rule gather_prepared:
    input:
        correlate.prepared_if_small,
    output:
        done=temp(touch("results/cache/correlate/{name}/prepared-if-small")),
    localrule: True
