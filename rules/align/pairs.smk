# In: ontology files. Out: an alignment for each pair, and a summary and a report for the batch.


rule load_ontology:
    input:
        unpack(ontology_inputs),
        records=RECORDS,
    output:
        loaded=ALIGN_CACHE / "ontologies/{ontology}.parquet",
    log:
        ALIGN_LOGS / "load/{ontology}.log",
    group:
        loading_group
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(load_memory, per_input_byte(1e-6)),
    params:
        launch=launcher,
        origin=ontology_origin,
        imports=lambda wildcards: json.dumps(align_job(wildcards)["imports"]),
    message:
        "{wildcards.name}: loading {input.file}"
    shell:
        "{params.launch:q} load_ontology --file={input.file:q} --imports {params.imports:q}"
        " --loaded {output.loaded:q} --log {log:q}"


checkpoint partition_pair:
    input:
        unpack(loaded_pair),
        background=loaded_background,
    output:
        folder=directory(ALIGN_CACHE / "pairs/{pair}/parts"),
    log:
        ALIGN_LOGS / "pairs/{pair}/partition.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(60), per_input_byte(2e-6)),
    params:
        launch=launcher,
        origin=parts_origin,
        parts=lambda wildcards: align_job(wildcards)["parts"],
        part_size=part_size,
    message:
        "{wildcards.name}: {wildcards.pair}, partitioning"
    shell:
        "{params.launch:q} partition_pair --source {input.source:q} --target {input.target:q}"
        " --background {input.background:q} --parts {params.parts} --part-size {params.part_size}"
        " --folder {output.folder:q} --log {log:q}"


rule match_part:
    input:
        unpack(part_inputs),
        background=loaded_background,
    output:
        mappings=ALIGN_CACHE / "pairs/{pair}/mappings/{part}.json",
    log:
        ALIGN_LOGS / "pairs/{pair}/match-{part}.log",
    group:
        matching_group
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(matcher_memory, matcher_seconds),
    params:
        launch=launcher,
        origin=pair_origin,
        # It takes `input` so as not to be recorded: a new time limit changes no finished result.
        settings=lambda wildcards, input: matcher_settings(wildcards),
    message:
        "{wildcards.name}: {wildcards.pair}, matching ({wildcards.part})"
    shell:
        "{params.launch:q} match_part --source {input.source:q} --target {input.target:q}"
        " --background {input.background:q} --settings {params.settings:q}"
        " --mappings {output.mappings:q} --log {log:q}"


# As `gather_tiles`: it waits for the checkpoint, so that the merge is always checked for staleness.
rule gather_parts:
    input:
        mappings_once_partitioned,
    output:
        done=temp(touch(ALIGN_CACHE / "pairs/{pair}/done")),
    localrule: True


rule merge_parts:
    input:
        unpack(loaded_pair),
        matched=matched,
        records=RECORDS,
    output:
        rdf=PAIR / "alignment.rdf",
        sssom=PAIR / "alignment.sssom.tsv",
        removed=PAIR / "removed.tsv",
        outcome=ALIGN_CACHE / "pairs/{pair}/outcome.json",
    log:
        ALIGN_LOGS / "pairs/{pair}/merge.log",
    group:
        matching_group
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(40), per_input_byte(2e-6)),
    params:
        launch=launcher,
        origin=pair_origin,
        pair=lambda wildcards: json.dumps(asdict(pair(wildcards))),
        parts=part_mappings,
    message:
        "{wildcards.name}: {wildcards.pair}, merging and cleaning"
    shell:
        "{params.launch:q} merge_parts --pair {params.pair:q} --source {input.source:q}"
        " --target {input.target:q} --parts {params.parts:q} --rdf {output.rdf:q}"
        " --sssom {output.sssom:q} --removed {output.removed:q} --outcome {output.outcome:q}"
        " --log {log:q}"


rule summarise_batch:
    input:
        outcomes=outcomes,
    output:
        summary=shown("results/align/{name}/summary.tsv", "align"),
        report=shown("results/align/{name}/report.html", "align"),
    log:
        ALIGN_LOGS / "summary.log",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(10), libraries_mb=100),
    params:
        launch=launcher,
        origin=batch_origin,
    message:
        "{wildcards.name}: writing the summary and the report"
    shell:
        "{params.launch:q} summarise_batch --name {wildcards.name:q} --outcomes {input.outcomes:q}"
        " --summary {output.summary:q} --report {output.report:q} --log {log:q}"
