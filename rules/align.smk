# In: ontology files. Out: an alignment for each pair, and a summary and a report for the batch.


wildcard_constraints:
    pair="[^/]+",
    ontology="[^/]+",


rule load_ontology:
    input:
        file=align.ontology_file,
        imports=align.import_files,
        records=plan.records,
    output:
        loaded="results/cache/align/{name}/ontologies/{ontology}.parquet",
    log:
        "logs/align/{name}/load/{ontology}.log",
    group:
        align.loading_group
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(align.loading_memory, per_input_byte(1e-6)),
    params:
        launch=plan.launch,
        recipe=align.ontology_recipe,
        imports=align.imports,
    message:
        "{wildcards.name}: loading {input.file}"
    shell:
        "{params.launch:q} align/load_ontology --file={input.file:q} --imports {params.imports:q}"
        " --loaded {output.loaded:q} --log {log:q}"


checkpoint partition_pair:
    input:
        unpack(align.loaded_pair),
        background=align.loaded_background,
    output:
        folder=directory("results/cache/align/{name}/pairs/{pair}/parts"),
    log:
        "logs/align/{name}/pairs/{pair}/partition.log",
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(60), per_input_byte(2e-6)),
    params:
        launch=plan.launch,
        recipe=align.parts_recipe,
        parts=align.setting("parts"),
        part_size=align.part_size,
    message:
        "{wildcards.name}: {wildcards.pair}, partitioning"
    shell:
        "{params.launch:q} align/partition_pair --source {input.source:q} --target {input.target:q}"
        " --background {input.background:q} --parts {params.parts} --part-size {params.part_size}"
        " --folder {output.folder:q} --log {log:q}"


rule match_part:
    input:
        unpack(align.part_files),
        background=align.loaded_background,
    output:
        mappings="results/cache/align/{name}/pairs/{pair}/mappings/{part}.json",
    log:
        "logs/align/{name}/pairs/{pair}/match-{part}.log",
    group:
        align.matching_group
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(align.matching_memory, align.matching_seconds),
    params:
        launch=plan.launch,
        recipe=align.mappings_recipe,
        settings=align.matcher_settings,
        watch=align.watch,
    message:
        "{wildcards.name}: {wildcards.pair}, matching ({wildcards.part})"
    shell:
        "{params.launch:q} align/match_part --source {input.source:q} --target {input.target:q}"
        " --background {input.background:q} --settings {params.settings:q}"
        " --watch {params.watch:q} --mappings {output.mappings:q} --log {log:q}"


# Snakemake does not ask whether a job that waits for a checkpoint is out of date. This rule does the
# waiting, so that the merge is always checked.
rule gather_parts:
    input:
        align.mappings_once_partitioned,
    output:
        done=temp(touch("results/cache/align/{name}/pairs/{pair}/done")),
    localrule: True


rule merge_parts:
    input:
        unpack(align.loaded_pair),
        matched=align.matched,
        records=plan.records,
    output:
        rdf="results/align/{name}/{pair}/alignment.rdf",
        sssom="results/align/{name}/{pair}/alignment.sssom.tsv",
        removed="results/align/{name}/{pair}/removed.tsv",
        outcome="results/cache/align/{name}/pairs/{pair}/outcome.json",
    log:
        "logs/align/{name}/pairs/{pair}/merge.log",
    group:
        align.matching_group
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(40), per_input_byte(2e-6)),
    params:
        launch=plan.launch,
        recipe=align.alignment_recipe,
        pair=align.pair,
        parts=align.part_mappings,
    message:
        "{wildcards.name}: {wildcards.pair}, merging and cleaning"
    shell:
        "{params.launch:q} align/merge_parts --pair {params.pair:q} --source {input.source:q}"
        " --target {input.target:q} --parts {params.parts:q} --rdf {output.rdf:q}"
        " --sssom {output.sssom:q} --removed {output.removed:q} --outcome {output.outcome:q}"
        " --log {log:q}"


rule summarise_batch:
    input:
        outcomes=align.outcomes,
    output:
        summary=report(
            "results/align/{name}/summary.tsv",
            category="align",
            subcategory="{name}",
        ),
        report=report(
            "results/align/{name}/report.html",
            category="align",
            subcategory="{name}",
        ),
        findings="results/align/{name}/findings.txt",
    log:
        "logs/align/{name}/summary.log",
    localrule: True
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(10), libraries_mb=100),
    params:
        launch=plan.launch,
        recipe=align.report_recipe,
    message:
        "{wildcards.name}: writing the summary and the report"
    shell:
        "{params.launch:q} align/summarise_batch --name {wildcards.name:q}"
        " --outcomes {input.outcomes:q} --summary {output.summary:q} --findings {output.findings:q}"
        " --report {output.report:q} --log {log:q}"
