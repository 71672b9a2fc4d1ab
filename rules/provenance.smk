# In: any section's job. Out: `provenance.json`, the record of what its results were made from.


rule checksum_inputs:
    input:
        files=plan.provenance.files,
        records=plan.records,
    output:
        checksums="results/cache/{section}/{name}/checksums.json",
    log:
        "logs/{section}/{name}/checksums.log",
    priority: plan.provenance.checksum_priority
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(seconds=per_input_byte(2e-9), libraries_mb=50),
    params:
        launch=plan.launch,
        recipe=plan.provenance.checksums_recipe,
        files=plan.provenance.file_arguments,
    message:
        "{wildcards.name}: taking the checksums of the inputs"
    shell:
        "{params.launch:q} provenance/checksum_inputs --files {params.files:q}"
        " --checksums {output.checksums:q} --log {log:q}"


rule write_provenance:
    input:
        checksums=rules.checksum_inputs.output.checksums,
        results=plan.provenance.results,
    output:
        record=report(
            "results/{section}/{name}/provenance.json",
            category="{section}",
            subcategory="{name}",
        ),
    log:
        "logs/{section}/{name}/provenance.log",
    localrule: True
    conda:
        "../envs/tilewise.yaml"
    resources:
        **plan.needs(libraries_mb=50),
    params:
        launch=plan.launch,
        recipe=plan.provenance.record_recipe,
        job=plan.provenance.job,
        code=plan.provenance.code,
        stamps=plan.provenance.stamps,
        watch=plan.provenance.watch,
    message:
        "{wildcards.name}: writing the provenance"
    shell:
        "{params.launch:q} provenance/write_provenance --section {wildcards.section}"
        " --name {wildcards.name:q} --job {params.job:q} --code {params.code}"
        " --stamps={params.stamps:q} --checksums {input.checksums:q} --record {output.record:q}"
        " --watch {params.watch:q} --log {log:q}"
