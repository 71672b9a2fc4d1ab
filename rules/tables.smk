# In: the files that a `tables` job names. Out: its result and its report.
#
# Blocks are named by their file and how it is read, not by a job, so that jobs share them.
# `prepare_table` and `map_part` are for a large input with a statistic; otherwise `run_steps` does all.


wildcard_constraints:
    source="[0-9a-f]{16}",


rule read_part:
    input:
        file=tables.source_file,
        records=plan.records,
    output:
        folder=directory("results/cache/table-blocks/{source}/part-{part}"),
    log:
        "logs/table-blocks/{source}/read-{part}.log",
    conda:
        "../envs/tables.yaml"
    threads: tables.threads(share=0.5)
    resources:
        **tables.needs(seconds_per_gb=3, most=500e6),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=tables.source_recipe,
        source=tables.source_settings,
        plans=tables.plans_to_check,
        parts=tables.part_count,
    message:
        "reading part {wildcards.part} of {input.file}"
    shell:
        "{params.launch:q} tables/read_part --source {params.source:q} --plans {params.plans:q}"
        " --part {wildcards.part} --parts {params.parts} --folder {output.folder:q}"
        " --threads {threads} --log {log:q}"


rule read_table:
    input:
        file=tables.source_file,
        parts=tables.parsed_parts,
        records=plan.records,
    output:
        folder=directory("results/cache/table-blocks/{source}/table"),
    log:
        "logs/table-blocks/{source}/read.log",
    conda:
        "../envs/tables.yaml"
    threads: tables.threads(share=1)
    resources:
        **tables.needs(seconds_per_gb=10, most=500e6),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=tables.source_recipe,
        source=tables.source_settings,
        plans=tables.plans_to_check,
    message:
        "reading {input.file}"
    shell:
        "{params.launch:q} tables/read_table --source {params.source:q} --plans {params.plans:q}"
        " --parts {input.parts:q} --folder {output.folder:q} --threads {threads} --log {log:q}"


rule prepare_table:
    input:
        blocks=tables.blocks,
    output:
        folder=directory("results/cache/tables/{name}/prepared"),
    log:
        "logs/tables/{name}/prepare.log",
    conda:
        "../envs/tables.yaml"
    threads: 1
    resources:
        **tables.needs(seconds_per_gb=60),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=tables.result_recipe,
        steps=tables.steps,
        watch=tables.watch,
    message:
        "{wildcards.name}: running the steps before the statistic"
    shell:
        "{params.launch:q} tables/prepare_table --plan {params.steps:q} --inputs {input.blocks:q}"
        " --folder {output.folder:q} --watch {params.watch:q} --threads {threads} --log {log:q}"


rule map_part:
    input:
        blocks=tables.blocks,
        prepared=tables.prepared,
    output:
        folder=directory("results/cache/tables/{name}/part-{part}"),
    log:
        "logs/tables/{name}/part-{part}.log",
    conda:
        "../envs/tables.yaml"
    threads: tables.threads(share=0.5)
    resources:
        **tables.needs(seconds_per_gb=5, share=0.5),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=tables.result_recipe,
        steps=tables.steps,
        watch=tables.watch,
    message:
        "{wildcards.name}: the statistic of part {wildcards.part}"
    shell:
        "{params.launch:q} tables/map_part --plan {params.steps:q} --inputs {input.blocks:q}"
        " --prepared {input.prepared:q} --part {wildcards.part} --folder {output.folder:q}"
        " --watch {params.watch:q} --threads {threads} --log {log:q}"


rule run_steps:
    input:
        blocks=tables.blocks,
        prepared=tables.prepared,
        partials=tables.partials,
    output:
        result="results/tables/{name}/result.parquet",
        summary="results/cache/tables/{name}/summary.json",
    log:
        "logs/tables/{name}/steps.log",
    conda:
        "../envs/tables.yaml"
    threads: tables.threads(share=1)
    resources:
        **tables.needs(seconds_per_gb=300),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=tables.result_recipe,
        steps=tables.steps,
        watch=tables.watch,
    message:
        "{wildcards.name}: running the steps"
    shell:
        "{params.launch:q} tables/run_steps --plan {params.steps:q} --inputs {input.blocks:q}"
        " --prepared {input.prepared:q} --partials {input.partials:q} --result {output.result:q}"
        " --summary {output.summary:q} --watch {params.watch:q} --threads {threads} --log {log:q}"


# Only on request. A small result gets its TSV from `run_steps`.
rule write_text:
    input:
        result=rules.run_steps.output.result,
    output:
        text="results/tables/{name}/result.tsv",
    log:
        "logs/tables/{name}/text.log",
    conda:
        "../envs/tables.yaml"
    resources:
        **plan.needs(seconds=per_input_byte(1e-7)),
    params:
        launch=plan.launch,
        recipe=tables.text_recipe,
    message:
        "{wildcards.name}: writing the result as text"
    shell:
        "{params.launch:q} tables/write_text --result {input.result:q} --text {output.text:q}"
        " --log {log:q}"


rule report_table:
    input:
        result=rules.run_steps.output.result,
        summary=rules.run_steps.output.summary,
    output:
        page=report(
            "results/tables/{name}/report.html",
            category="tables",
            subcategory="{name}",
        ),
        findings="results/tables/{name}/findings.txt",
    log:
        "logs/tables/{name}/report.log",
    localrule: True
    conda:
        "../envs/tables.yaml"
    resources:
        **plan.needs(per_input_byte(12, most=400e6), libraries_mb=200),
    params:
        launch=plan.launch,
        recipe=tables.report_recipe,
        steps=tables.steps,
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} tables/report_table --plan {params.steps:q} --result {input.result:q}"
        " --summary {input.summary:q} --findings {output.findings:q} --page {output.page:q}"
        " --log {log:q}"
