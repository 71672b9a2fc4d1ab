# In: the blocks of a job with `network`. Out: its edges for each method, and its report.


rule sift_tile:
    input:
        blocks=ancient(blocks_folder),
        records=RECORDS,
    output:
        edges=CORRELATE_CACHE / "edges/{method}/{left}-{right}.edges.parquet",
        counts=CORRELATE_CACHE / "edges/{method}/{left}-{right}.counts.parquet",
    log:
        CORRELATE_LOGS / "{method}/edges-{left}-{right}.log",
    priority: lambda wildcards: int(wildcards.left != wildcards.right)
    group:
        tile_row
    conda:
        "../../envs/tilewise.yaml"
    threads: sift_threads
    resources:
        **needs(by_layout(lambda shape: 3 * shape.block_bytes + 1e9), tile_seconds),
    params:
        launch=launcher,
        left=lambda wildcards, input: block_files(wildcards, wildcards.left),
        right=lambda wildcards, input: block_files(wildcards, wildcards.right),
        vectors=lambda wildcards, input: layout(wildcards).vectors,
        min_overlap=lambda wildcards: min_overlap(correlate_job(wildcards)),
        selection=selection,
    message:
        "{wildcards.name}: {wildcards.method}, edges of tile {wildcards.left}-{wildcards.right}"
    shell:
        "{params.launch:q} sift_tile --name {wildcards.name:q} --left {params.left:q}"
        " --right {params.right:q} --method {wildcards.method} --min-overlap {params.min_overlap}"
        " --selection {params.selection:q} --edges {output.edges:q} --counts {output.counts:q}"
        " --vectors {params.vectors} --threads {threads} --log {log:q}"


# Waits for the checkpoint on behalf of the merge, as `gather_tiles` does.
rule gather_edges:
    input:
        sifted_tiles,
    output:
        done=temp(touch(CORRELATE_CACHE / "edges/{method}/done")),
    localrule: True


rule merge_edges:
    input:
        done=rules.gather_edges.output.done,
        records=RECORDS,
    output:
        table="results/correlate/{name}/{method}/edges.parquet",
        edge_list="results/correlate/{name}/{method}/edges.tsv",
        summary="results/correlate/{name}/{method}/summary.json",
    log:
        CORRELATE_LOGS / "{method}/edges.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: lambda wildcards: threads_for(4e6)
    resources:
        **needs(1.2e9, seconds=120),
    params:
        launch=launcher,
        origin=matrix_origin,
        selection=selection,
        blocks=lambda wildcards, input: Path(input.done).parents[2] / "blocks",
        tiles=subpath(input.done, parent=True),
    message:
        "{wildcards.name}: {wildcards.method}, merging the edges"
    shell:
        "{params.launch:q} merge_edges --name {wildcards.name:q} --blocks {params.blocks:q}"
        " --tiles {params.tiles:q} --method {wildcards.method} --selection {params.selection:q}"
        " --table {output.table:q} --edge-list {output.edge_list:q} --summary {output.summary:q}"
        " --threads {threads} --log {log:q}"


ruleorder: report_network > write_report


rule report_network:
    input:
        account=rules.split_matrix.output.account,
        summaries=network_summaries,
    output:
        page=shown("results/correlate/{name}/report.html", "correlate"),
    log:
        CORRELATE_LOGS / "report.log",
    wildcard_constraints:
        name=NETWORK_NAMES or "(?!)",
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(libraries_mb=100),
    params:
        launch=launcher,
        origin=matrix_origin,
        between=setting("between"),
        methods=setting("methods"),
        selection=selection,
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} report_network --name {wildcards.name:q} --account {input.account:q}"
        " --between {params.between} --selection {params.selection:q} --methods {params.methods}"
        " --summaries {input.summaries:q} --page {output.page:q} --log {log:q}"
