# In: `matrix.parquet`. Out, for each linkage: the tree, its cuts, and the evidence for each cut.


rule build_tree:
    input:
        matrix=rules.write_matrix.output.matrix,
    output:
        merges="results/correlate/{name}/{method}/{linkage}/merges.tsv",
        newick="results/correlate/{name}/{method}/{linkage}/tree.nwk",
        leaves="results/correlate/{name}/{method}/{linkage}/leaves.tsv",
        left_out="results/correlate/{name}/{method}/{linkage}/left_out.tsv",
    log:
        "logs/correlate/{name}/{method}/{linkage}/tree.log",
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(0.65), per_input_byte(5e-9)),
    params:
        launch=plan.launch,
        recipe=correlate.tree_recipe,
        between=correlate.setting("between"),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} tree"
    shell:
        "{params.launch:q} correlate/build_tree --matrix {input.matrix:q}"
        " --method {wildcards.method} --linkage {wildcards.linkage} --between {params.between}"
        " --merges {output.merges:q} --newick {output.newick:q} --leaves {output.leaves:q}"
        " --left-out {output.left_out:q} --log {log:q}"


rule cut_tree:
    input:
        merges=rules.build_tree.output.merges,
        leaves=rules.build_tree.output.leaves,
    output:
        clusters=report(
            "results/correlate/{name}/{method}/{linkage}/clusters.tsv",
            category="correlate",
            subcategory="{name}",
        ),
    log:
        "logs/correlate/{name}/{method}/{linkage}/clusters.log",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(20), libraries_mb=40),
    params:
        launch=plan.launch,
        recipe=correlate.clusters_recipe,
        cuts=correlate.setting("clusters"),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} clusters"
    shell:
        "{params.launch:q} correlate/cut_tree --name {wildcards.name:q} --merges {input.merges:q}"
        " --leaves {input.leaves:q} --cuts {params.cuts} --clusters {output.clusters:q} --log {log:q}"


rule choose_k:
    input:
        **rules.group_vectors.output,
        matrix=rules.write_matrix.output.matrix,
        clusters=rules.cut_tree.output.clusters,
    output:
        choice="results/correlate/{name}/{method}/{linkage}/choice.tsv",
        stability="results/correlate/{name}/{method}/{linkage}/stability.tsv",
        confidence="results/correlate/{name}/{method}/{linkage}/confidence.tsv",
        figure="results/correlate/{name}/{method}/{linkage}/choice.png",
    log:
        "logs/correlate/{name}/{method}/{linkage}/choice.log",
    priority: 1  # The longest of a tree's jobs
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.consensus(),
    params:
        launch=plan.launch,
        recipe=correlate.choice_recipe,
        resamples=correlate.setting("resamples"),
        seed=correlate.setting("seed"),
        folder=subpath(output.choice, parent=True),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} consensus"
    shell:
        "{params.launch:q} correlate/choose_k --matrix {input.matrix:q}"
        " --clusters {input.clusters:q} --groups {input.groups:q} --method {wildcards.method}"
        " --linkage {wildcards.linkage} --resamples {params.resamples} --seed {params.seed}"
        " --folder {params.folder:q} --log {log:q}"
