# In: a file that a `tables` job names. Out: its blocks, which all such jobs share.


rule read_part:
    input:
        file=lambda wildcards: table_source(wildcards).path,
        records=RECORDS,
    output:
        folder=directory(SOURCE_CACHE / "part-{part}"),
    log:
        SOURCE_LOGS / "read-{part}.log",
    conda:
        "../../envs/tables.yaml"
    threads: table_threads(share=0.5)
    resources:
        **table_needs(seconds_per_gb=3, most=500e6),
    params:
        launch=launcher,
        origin=source_origin,
        source=lambda wildcards: table_source(wildcards).as_json(),
        plans=plans_to_check,
        parts=reading_parts,
    message:
        "reading part {wildcards.part} of {input.file}"
    shell:
        "{params.launch:q} read_part --source {params.source:q} --plans {params.plans:q}"
        " --part {wildcards.part} --parts {params.parts} --folder {output.folder:q}"
        " --threads {threads} --log {log:q}"


rule read_table:
    input:
        file=lambda wildcards: table_source(wildcards).path,
        parts=parts_read,
        records=RECORDS,
    output:
        folder=directory(SOURCE_CACHE / "table"),
    log:
        SOURCE_LOGS / "read.log",
    conda:
        "../../envs/tables.yaml"
    threads: table_threads(share=1)
    resources:
        **table_needs(seconds_per_gb=10, most=500e6),
    params:
        launch=launcher,
        origin=source_origin,
        source=lambda wildcards: table_source(wildcards).as_json(),
        plans=plans_to_check,
    message:
        "reading {input.file}"
    shell:
        "{params.launch:q} read_table --source {params.source:q} --plans {params.plans:q}"
        " --parts {input.parts:q} --folder {output.folder:q} --threads {threads} --log {log:q}"
