# In: a problem. Out: `front.tsv`, `evaluations.parquet` and `report.html`, from a search per seed.
#
# The checkpoints and `versions/` are no rule's output, so that Snakemake never deletes them.


# Its name is that of a correlate job, whose blocks it reads.
rule prepare_panel:
    input:
        done=CORRELATE_CACHE / "blocks-for-panel",
        records=RECORDS,
    output:
        folder=directory(CORRELATE_CACHE / "panel"),
    log:
        CORRELATE_LOGS / "panel.log",
    conda:
        "../../envs/optimize.yaml"
    threads: 1
    resources:
        **needs(1e8, by_layout(reading_seconds), libraries_mb=200),
    params:
        launch=launcher,
        origin=panel_origin,
        blocks=lambda wildcards, input: Path(input.done).with_name("blocks"),
        between=setting("between"),
    message:
        "{wildcards.name}: measuring the distances that a panel should keep"
    shell:
        "{params.launch:q} prepare_panel --blocks {params.blocks:q} --between {params.between}"
        " --folder {output.folder:q} --log {log:q}"


rule note_version:
    input:
        files=problem_inputs,
        records=RECORDS,
    output:
        number=SEARCH / "version.txt",
    log:
        OPTIMIZE_LOGS / "version.log",
    localrule: True
    conda:
        "../../envs/optimize.yaml"
    threads: 1
    resources:
        **needs(libraries_mb=50),
    params:
        launch=launcher,
        origin=problem_origin,
        problem=problem_settings,
        files=lambda wildcards, input: as_arguments(input.files),
        versions=lambda wildcards, output: Path(output.number).with_name("versions"),
    message:
        "{wildcards.name}: noting the version of the problem"
    shell:
        "{params.launch:q} note_version --problem {params.problem:q} --files {params.files:q}"
        " --versions {params.versions:q} --number {output.number:q} --log {log:q}"


# With `exec` the job is Snakemake's own child, and can tell when that is killed.
rule search_seed:
    input:
        version=rules.note_version.output.number,
        cohort=cohort_folder,
    output:
        evaluations=SEARCH / "seeds/{seed}/evaluations.parquet",
        account=SEARCH / "seeds/{seed}/run.json",
    log:
        OPTIMIZE_LOGS / "seed-{seed}.log",
    conda:
        "../../envs/optimize.yaml"
    threads: search_threads
    resources:
        **needs(search_memory, search_seconds, libraries_mb=200),
    params:
        launch=launcher,
        origin=search_origin,
        problem=problem_settings,
        plan=plan_settings,
        engine=engine_settings,
        checkpoints=lambda wildcards: CHECKPOINTS / wildcards.name,
    message:
        "{wildcards.name}: searching with seed {wildcards.seed}"
    shell:
        "exec {params.launch:q} search_seed --problem {params.problem:q} --cohort {input.cohort:q}"
        " --plan {params.plan:q} --engine {params.engine:q} --seed {wildcards.seed}"
        " --version {input.version:q} --checkpoints {params.checkpoints:q}"
        " --threads {threads} --evaluations {output.evaluations:q} --run {output.account:q}"
        " --log {log:q}"


rule merge_seeds:
    input:
        runs=each_seed(rules.search_seed.output.account),
        parts=each_seed(rules.search_seed.output.evaluations),
    output:
        front=SEARCH / "front.tsv",
        evaluations=SEARCH / "evaluations.parquet",
    log:
        OPTIMIZE_LOGS / "merge.log",
    localrule: True
    conda:
        "../../envs/optimize.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(1), per_input_byte(1e-8), libraries_mb=150),
    params:
        launch=launcher,
        origin=front_origin,
    message:
        "{wildcards.name}: writing {output.front}"
    shell:
        "{params.launch:q} merge_seeds --runs {input.runs:q} --parts {input.parts:q}"
        " --front {output.front:q} --evaluations {output.evaluations:q} --log {log:q}"


rule report_search:
    input:
        runs=each_seed(rules.search_seed.output.account),
        front=rules.merge_seeds.output.front,
    output:
        summary=SEARCH / "summary.tsv",
        convergence=SEARCH / "convergence.tsv",
        page=shown(SEARCH / "report.html", "optimize"),
    log:
        OPTIMIZE_LOGS / "report.log",
    conda:
        "../../envs/optimize.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(10), seconds=5, libraries_mb=200),
    params:
        launch=launcher,
        origin=lambda wildcards: f"{front_origin(wildcards)} {reference_point(wildcards)}",
        problem=problem_settings,
        reference=reference_point,
    message:
        "{wildcards.name}: writing {output.page}"
    shell:
        "{params.launch:q} report_search --problem {params.problem:q} --runs {input.runs:q}"
        " --reference {params.reference:q} --summary {output.summary:q}"
        " --convergence {output.convergence:q} --page {output.page:q} --log {log:q}"
