# In: any section's job. Out: `provenance.json`, the record of what its results were made from.


rule checksum_inputs:
    input:
        files=job_files,
        records=RECORDS,
    output:
        checksums="results/cache/{section}/{name}/checksums.json",
    log:
        "logs/{section}/{name}/checksums.log",
    # Nothing waits for it but the record, so it fills idle cores; but a table's is the longest job.
    priority: lambda wildcards: 1 if wildcards.section == "tables" else -1
    conda:
        "../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(seconds=per_input_byte(2e-9), libraries_mb=50),
    params:
        launch=launcher,
        origin=lambda wildcards: stamps(job_files(wildcards)),
        known=lambda wildcards, output: Path(output.checksums).parents[2] / "checksums",
        files=lambda wildcards, input: as_arguments(input.files),
    message:
        "{wildcards.name}: taking the checksums of the inputs"
    shell:
        "{params.launch:q} checksum_inputs --files {params.files:q} --known {params.known:q}"
        " --checksums {output.checksums:q} --log {log:q}"


rule write_provenance:
    input:
        checksums=rules.checksum_inputs.output.checksums,
        results=lambda wildcards: SECTIONS[wildcards.section].results(wildcards.name),
    output:
        record=shown("results/{section}/{name}/provenance.json", "{section}"),
    log:
        "logs/{section}/{name}/provenance.log",
    localrule: True
    conda:
        "../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(libraries_mb=50),
    params:
        launch=launcher,
        origin=job_origin,
        job=lambda wildcards: json.dumps(any_job(wildcards)),
    message:
        "{wildcards.name}: writing the provenance"
    shell:
        "{params.launch:q} write_provenance --section {wildcards.section} --name {wildcards.name:q}"
        " --job {params.job:q} --checksums {input.checksums:q} --record {output.record:q}"
        " --log {log:q}"
