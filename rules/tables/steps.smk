# In: the blocks of a `tables` job's inputs. Out: its result and its report.
# The first two rules are for a large input with a statistic; otherwise `run_steps` does all.


rule prepare_table:
    input:
        blocks=blocks_of_sources,
    output:
        folder=directory(TABLES_CACHE / "prepared"),
    log:
        TABLES_LOGS / "prepare.log",
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        **table_needs(seconds_per_gb=60),
    params:
        launch=launcher,
        origin=plan_origin,
        plan=plan_json,
    message:
        "{wildcards.name}: running the steps before the statistic"
    shell:
        "{params.launch:q} prepare_table --plan {params.plan:q} --inputs {input.blocks:q}"
        " --folder {output.folder:q} --threads {threads} --log {log:q}"


rule map_part:
    input:
        blocks=blocks_of_sources,
        prepared=prepared_table,
    output:
        folder=directory(TABLES_CACHE / "part-{part}"),
    log:
        TABLES_LOGS / "part-{part}.log",
    conda:
        "../../envs/tables.yaml"
    threads: table_threads(share=0.5)
    resources:
        **table_needs(seconds_per_gb=5, share=0.5),
    params:
        launch=launcher,
        origin=plan_origin,
        plan=plan_json,
    message:
        "{wildcards.name}: the statistic of part {wildcards.part}"
    shell:
        "{params.launch:q} map_part --plan {params.plan:q} --inputs {input.blocks:q}"
        " --prepared {input.prepared:q} --part {wildcards.part} --folder {output.folder:q}"
        " --threads {threads} --log {log:q}"


rule run_steps:
    input:
        blocks=blocks_of_sources,
        prepared=prepared_table,
        partials=partial_results,
    output:
        result="results/tables/{name}/result.parquet",
        summary=TABLES_CACHE / "summary.json",
    log:
        TABLES_LOGS / "steps.log",
    conda:
        "../../envs/tables.yaml"
    threads: table_threads(share=1)
    resources:
        **table_needs(seconds_per_gb=300),
    params:
        launch=launcher,
        origin=plan_origin,
        plan=plan_json,
    message:
        "{wildcards.name}: running the steps"
    shell:
        "{params.launch:q} run_steps --plan {params.plan:q} --inputs {input.blocks:q}"
        " --prepared {input.prepared:q} --partials {input.partials:q} --result {output.result:q}"
        " --summary {output.summary:q} --threads {threads} --log {log:q}"


# Only on request. A small result gets its TSV from `run_steps`.
rule write_text:
    input:
        result=rules.run_steps.output.result,
    output:
        text="results/tables/{name}/result.tsv",
    log:
        TABLES_LOGS / "text.log",
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        **needs(seconds=per_input_byte(1e-7)),
    params:
        launch=launcher,
        origin=plan_origin,
    message:
        "{wildcards.name}: writing the result as text"
    shell:
        "{params.launch:q} write_text --result {input.result:q} --text {output.text:q}"
        " --log {log:q}"


rule report_table:
    input:
        result=rules.run_steps.output.result,
        summary=rules.run_steps.output.summary,
    output:
        page=shown("results/tables/{name}/report.html", "tables"),
    log:
        TABLES_LOGS / "report.log",
    localrule: True
    conda:
        "../../envs/tables.yaml"
    threads: 1
    resources:
        **needs(lambda wildcards, input: min(12 * input.size, 400e6), libraries_mb=200),
    params:
        launch=launcher,
        origin=plan_origin,
        plan=plan_json,
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} report_table --plan {params.plan:q} --result {input.result:q}"
        " --summary {input.summary:q} --page {output.page:q} --log {log:q}"
