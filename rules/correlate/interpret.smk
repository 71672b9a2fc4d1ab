# In: the blocks, matrices and cuts. Out: each cluster's markers, and the samples that look wrong.


rule find_markers:
    input:
        done="results/cache/correlate/{name}/blocks-for-{method}-{linkage}",
        clusters=rules.cut_tree.output.clusters,
    output:
        markers="results/correlate/{name}/{method}/{linkage}/markers.tsv",
    log:
        "logs/correlate/{name}/{method}/{linkage}/markers.log",
    priority: 1  # It is long, and should not be left to run alone at the end.
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.reading_blocks(libraries_mb=300),
    params:
        launch=plan.launch,
        recipe=correlate.markers_recipe,
        blocks=correlate.blocks_folder,
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} markers"
    shell:
        "{params.launch:q} correlate/find_markers --blocks {params.blocks:q}"
        " --clusters {input.clusters:q} --markers {output.markers:q} --log {log:q}"


rule find_neighbours:
    input:
        matrix=rules.write_matrix.output.matrix,
    output:
        neighbours="results/correlate/{name}/{method}/neighbours.tsv",
    log:
        "logs/correlate/{name}/{method}/neighbours.log",
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.reading_matrix(libraries_mb=200),
    params:
        launch=plan.launch,
        recipe=correlate.neighbours_recipe,
    message:
        "{wildcards.name}: {wildcards.method}, outliers and near-duplicates"
    shell:
        "{params.launch:q} correlate/find_neighbours --matrix {input.matrix:q}"
        " --method {wildcards.method} --neighbours {output.neighbours:q} --log {log:q}"
