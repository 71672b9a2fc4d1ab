# In: the blocks. Out: `groups.tsv`, with its evidence in `groups`; `markers.tsv` and
# `enrichment.tsv`; and other cohorts' groups in `assigned`.


rule group_vectors:
    input:
        done="results/cache/correlate/{name}/blocks-for-groups",
        records=plan.records,
    output:
        groups=report(
            "results/correlate/{name}/groups.tsv",
            category="correlate",
            subcategory="{name}",
        ),
        evidence="results/correlate/{name}/groups/evidence.tsv",
        places="results/correlate/{name}/groups/map.tsv",
        consensus="results/correlate/{name}/groups/consensus.parquet",
    log:
        "logs/correlate/{name}/groups.log",
    priority: 3  # It is the longest step, and most of the report waits for it.
    conda:
        "../../envs/tilewise.yaml"
    threads: correlate.costs.groups_threads
    resources:
        **correlate.costs.groups(),
    params:
        launch=plan.launch,
        recipe=correlate.groups_recipe,
        blocks=correlate.blocks_folder,
        cuts=correlate.setting("clusters"),
        seed=correlate.setting("seed"),
    message:
        "{wildcards.name}: finding the groups"
    shell:
        "{params.launch:q} correlate/group_vectors --name {wildcards.name:q}"
        " --blocks {params.blocks:q} --cuts {params.cuts} --seed {params.seed}"
        " --groups {output.groups:q} --threads {threads} --log {log:q}"


rule mark_groups:
    input:
        **rules.group_vectors.output,
        done="results/cache/correlate/{name}/blocks-for-markers",
    output:
        markers="results/correlate/{name}/markers.tsv",
        top="results/correlate/{name}/groups/top_markers.tsv",
        profiles="results/correlate/{name}/groups/profiles.tsv",
        components="results/correlate/{name}/groups/components.tsv",
    log:
        "logs/correlate/{name}/markers.log",
    priority: 2  # The figures wait for it.
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.markers(),
    params:
        launch=plan.launch,
        recipe=correlate.group_markers_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: finding the groups' markers"
    shell:
        "{params.launch:q} correlate/mark_groups --blocks {params.blocks:q}"
        " --groups {input.groups:q} --markers {output.markers:q} --top {output.top:q}"
        " --profiles {output.profiles:q} --components {output.components:q} --log {log:q}"


rule enrich_groups:
    input:
        markers=rules.mark_groups.output.markers,
        gene_sets=correlate.study.gene_sets,
    output:
        enrichment="results/correlate/{name}/enrichment.tsv",
        top="results/correlate/{name}/groups/top_sets.tsv",
        description="results/correlate/{name}/groups/gene_sets.txt",
    log:
        "logs/correlate/{name}/enrichment.log",
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(20), per_input_byte(3e-7)),
    params:
        launch=plan.launch,
        recipe=correlate.study.enrichment_recipe,
        gene_sets=correlate.study.gene_set_arguments,
    message:
        "{wildcards.name}: testing the gene sets"
    shell:
        "{params.launch:q} correlate/enrich_groups --markers {input.markers:q}"
        " --gene-sets {params.gene_sets:q} --enrichment {output.enrichment:q} --top {output.top:q}"
        " --description {output.description:q} --log {log:q}"


rule assign_cohort:
    input:
        **rules.group_vectors.output,
        done="results/cache/correlate/{name}/blocks-for-cohort-{cohort}",
        files=correlate.study.cohort_files,
    output:
        assigned="results/correlate/{name}/assigned/{cohort}.tsv",
        description="results/correlate/{name}/assigned/{cohort}.txt",
    log:
        "logs/correlate/{name}/assign/{cohort}.log",
    priority: 1
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.assignment(),
    params:
        launch=plan.launch,
        recipe=correlate.study.assignment_recipe,
        blocks=correlate.blocks_folder,
        matrix=correlate.study.cohort_input,
        settings=correlate.study.cohort_settings,
    message:
        "{wildcards.name}: placing the samples of {wildcards.cohort}"
    shell:
        "{params.launch:q} correlate/assign_cohort --blocks {params.blocks:q}"
        " --groups {input.groups:q} --matrix={params.matrix:q} --settings {params.settings:q}"
        " --assigned {output.assigned:q} --description {output.description:q} --threads {threads}"
        " --log {log:q}"
