# In: a problem. Out: `front.tsv`, `evaluations.parquet` and `report.html`, from a search per seed.
#
# The checkpoints and `versions/` are no rule's output, so that Snakemake never deletes them.


wildcard_constraints:
    seed=r"0|[1-9]\d*",


# Its name is that of a correlate job, whose blocks it reads.
rule prepare_panel:
    input:
        done="results/cache/correlate/{name}/blocks-for-panel",
        records=plan.records,
    output:
        folder=directory("results/cache/correlate/{name}/panel"),
    log:
        "logs/correlate/{name}/panel.log",
    conda:
        "../envs/optimize.yaml"
    resources:
        **correlate.costs.reading_blocks(memory=1e8),
    params:
        launch=plan.launch,
        recipe=optimize.panel_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: measuring the distances that a panel should keep"
    shell:
        "{params.launch:q} optimize/prepare_panel --blocks {params.blocks:q}"
        " --folder {output.folder:q} --log {log:q}"


rule note_version:
    input:
        files=optimize.problem_files,
        records=plan.records,
    output:
        number="results/optimize/{name}/version.txt",
    log:
        "logs/optimize/{name}/version.log",
    localrule: True
    conda:
        "../envs/optimize.yaml"
    resources:
        **plan.needs(libraries_mb=50),
    params:
        launch=plan.launch,
        recipe=optimize.version_recipe,
        problem=optimize.as_json("problem"),
        files=optimize.file_arguments,
        versions="results/optimize/{name}/versions",
    message:
        "{wildcards.name}: noting the version of the problem"
    shell:
        "{params.launch:q} optimize/note_version --problem {params.problem:q}"
        " --files {params.files:q} --versions {params.versions:q} --number {output.number:q}"
        " --log {log:q}"


# With `exec` the job is Snakemake's own child, and can tell when that is killed.
rule search_seed:
    input:
        version=rules.note_version.output.number,
        cohort=optimize.cohort,
    output:
        evaluations="results/optimize/{name}/seeds/{seed}/evaluations.parquet",
        record="results/optimize/{name}/seeds/{seed}/run.json",
    log:
        "logs/optimize/{name}/seed-{seed}.log",
    conda:
        "../envs/optimize.yaml"
    threads: optimize.search_threads
    resources:
        **plan.needs(optimize.search_memory, optimize.search_seconds, libraries_mb=200),
    params:
        launch=plan.launch_on_one_blas_thread,
        recipe=optimize.search_recipe,
        problem=optimize.as_json("problem"),
        settings=optimize.search_settings,
        engine=optimize.engine,
        code=optimize.search_code,
        watch=optimize.watch,
        checkpoints="results/checkpoints/{name}",
    message:
        "{wildcards.name}: searching with seed {wildcards.seed}"
    shell:
        "exec {params.launch:q} optimize/search_seed --problem {params.problem:q}"
        " --cohort {input.cohort:q} --plan {params.settings:q} --engine {params.engine:q}"
        " --seed {wildcards.seed} --version {input.version:q} --code {params.code}"
        " --checkpoints {params.checkpoints:q} --evaluations {output.evaluations:q}"
        " --record {output.record:q} --watch {params.watch:q} --threads {threads} --log {log:q}"


rule merge_seeds:
    input:
        runs=optimize.each_seed("record"),
        parts=optimize.each_seed("evaluations"),
    output:
        front="results/optimize/{name}/front.tsv",
        evaluations="results/optimize/{name}/evaluations.parquet",
    log:
        "logs/optimize/{name}/merge.log",
    localrule: True
    conda:
        "../envs/optimize.yaml"
    resources:
        **plan.needs(per_input_byte(1), per_input_byte(1e-8), libraries_mb=150),
    params:
        launch=plan.launch,
        recipe=optimize.front_recipe,
    message:
        "{wildcards.name}: writing the front"
    shell:
        "{params.launch:q} optimize/merge_seeds --runs {input.runs:q} --parts {input.parts:q}"
        " --front {output.front:q} --evaluations {output.evaluations:q} --log {log:q}"


rule report_search:
    input:
        runs=optimize.each_seed("record"),
        front=rules.merge_seeds.output.front,
    output:
        summary="results/optimize/{name}/summary.tsv",
        convergence="results/optimize/{name}/convergence.tsv",
        page=report(
            "results/optimize/{name}/report.html",
            category="optimize",
            subcategory="{name}",
        ),
        findings="results/optimize/{name}/findings.txt",
    log:
        "logs/optimize/{name}/report.log",
    conda:
        "../envs/optimize.yaml"
    resources:
        **plan.needs(per_input_byte(10), seconds=5, libraries_mb=200),
    params:
        launch=plan.launch,
        recipe=optimize.report_recipe,
        problem=optimize.as_json("problem"),
        reference=optimize.as_json("reference_point"),
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} optimize/report_search --problem {params.problem:q}"
        " --runs {input.runs:q} --reference {params.reference:q} --summary {output.summary:q}"
        " --convergence {output.convergence:q} --findings {output.findings:q}"
        " --page {output.page:q} --log {log:q}"
