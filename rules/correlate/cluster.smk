# In: `matrix.parquet`. Out, for each linkage: the tree, its cuts and its picture.


rule build_tree:
    input:
        matrix=rules.merge_tiles.output.matrix,
    output:
        merges=TREE / "merges.tsv",
        newick=TREE / "tree.nwk",
        leaves=TREE / "leaves.tsv",
        left_out=TREE / "left_out.tsv",
    log:
        CORRELATE_LOGS / "{method}/{linkage}/tree.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(0.65), per_input_byte(5e-9)),
    params:
        launch=launcher,
        origin=matrix_origin,
        between=setting("between"),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} tree"
    shell:
        "{params.launch:q} build_tree --matrix {input.matrix:q} --method {wildcards.method}"
        " --linkage {wildcards.linkage} --between {params.between} --merges {output.merges:q}"
        " --newick {output.newick:q} --leaves {output.leaves:q} --left-out {output.left_out:q}"
        " --log {log:q}"


rule cut_tree:
    input:
        merges=rules.build_tree.output.merges,
        leaves=rules.build_tree.output.leaves,
    output:
        clusters=shown(TREE / "clusters.tsv", "correlate"),
    log:
        CORRELATE_LOGS / "{method}/{linkage}/clusters.log",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(per_input_byte(20), libraries_mb=40),
    params:
        launch=launcher,
        origin=matrix_origin,
        cuts=setting("clusters"),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} clusters"
    shell:
        "{params.launch:q} cut_tree --merges {input.merges:q} --leaves {input.leaves:q}"
        " --cuts {params.cuts} --clusters {output.clusters:q} --log {log:q}"


rule draw_heatmap:
    input:
        matrix=rules.merge_tiles.output.matrix,
        merges=rules.build_tree.output.merges,
        clusters=rules.cut_tree.output.clusters,
        described=VALUES,
        annotations=annotations_file,
    output:
        heatmap=shown(TREE / "heatmap.png", "correlate"),
    log:
        CORRELATE_LOGS / "{method}/{linkage}/heatmap.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(band_memory, per_input_byte(5e-9)),
    params:
        launch=launcher,
        origin=annotated_origin,
        title="{name}: {method}, {linkage} linkage",
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} heatmap"
    shell:
        "{params.launch:q} draw_heatmap --matrix {input.matrix:q} --merges {input.merges:q}"
        " --clusters {input.clusters:q} --method {wildcards.method} --title {params.title:q}"
        " --values {input.described:q} --annotations={input.annotations:q}"
        " --heatmap {output.heatmap:q} --log {log:q}"
