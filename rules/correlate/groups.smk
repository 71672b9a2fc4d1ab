# In: the blocks. Out: `groups.tsv`, and in `groups` the evidence for them and their markers.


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
        markers="results/correlate/{name}/groups/markers.tsv",
    log:
        "logs/correlate/{name}/markers.log",
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.reading_blocks(libraries_mb=300),
    params:
        launch=plan.launch,
        recipe=correlate.group_markers_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: finding the groups' markers"
    shell:
        "{params.launch:q} correlate/mark_groups --blocks {params.blocks:q}"
        " --groups {input.groups:q} --markers {output.markers:q} --log {log:q}"
