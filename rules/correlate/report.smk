# In: the blocks, matrices and trees. Out: `report.html`, and the tables and figures behind it.
#
# Only the heatmaps and the page read the annotations, so a change to those costs little.


# As with gather_tiles, this waits for the checkpoint so that the rules after it need not. Each
# job has a file of its own, as renewing a shared one would rerun them all.
rule gather_blocks:
    input:
        blocks_folder,
    output:
        done=temp(touch(CORRELATE_CACHE / "blocks-for-{step}")),
    localrule: True


rule describe_values:
    input:
        done=CORRELATE_CACHE / "blocks-for-values",
        records=RECORDS,
    output:
        described=VALUES,
    log:
        CORRELATE_LOGS / "values.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(seconds=by_layout(reading_seconds), libraries_mb=200),
    params:
        launch=launcher,
        origin=blocks_origin,
        blocks=lambda wildcards, input: Path(input.done).with_name("blocks"),
        between=setting("between"),
    message:
        "{wildcards.name}: describing the {params.between}"
    shell:
        "{params.launch:q} describe_values --blocks {params.blocks:q} --between {params.between}"
        " --values {output.described:q} --log {log:q}"


rule find_neighbours:
    input:
        matrix=rules.merge_tiles.output.matrix,
    output:
        neighbours="results/correlate/{name}/{method}/neighbours.tsv",
    log:
        CORRELATE_LOGS / "{method}/neighbours.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(band_memory, per_input_byte(5e-9), libraries_mb=150),
    params:
        launch=launcher,
        origin=matrix_origin,
    message:
        "{wildcards.name}: {wildcards.method}, outliers and near-duplicates"
    shell:
        "{params.launch:q} find_neighbours --matrix {input.matrix:q} --method {wildcards.method}"
        " --neighbours {output.neighbours:q} --log {log:q}"


rule choose_k:
    input:
        matrix=rules.merge_tiles.output.matrix,
        clusters=rules.cut_tree.output.clusters,
        described=VALUES,
    output:
        choice=TREE / "choice.tsv",
        stability=TREE / "stability.tsv",
        confidence=TREE / "confidence.tsv",
        figure=TREE / "choice.png",
    log:
        CORRELATE_LOGS / "{method}/{linkage}/choice.log",
    priority: 1  # The longest of a tree's jobs
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(lambda wildcards, input: min(input.size, 6e8), consensus_seconds),
    params:
        launch=launcher,
        origin=matrix_origin,
        resamples=setting("resamples"),
        seed=setting("seed"),
        folder=subpath(output.choice, parent=True),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} consensus"
    shell:
        "{params.launch:q} choose_k --matrix {input.matrix:q} --clusters {input.clusters:q}"
        " --values {input.described:q} --method {wildcards.method} --linkage {wildcards.linkage}"
        " --resamples {params.resamples} --seed {params.seed} --folder {params.folder:q}"
        " --log {log:q}"


rule find_markers:
    input:
        done=CORRELATE_CACHE / "blocks-for-{method}-{linkage}",
        clusters=rules.cut_tree.output.clusters,
    output:
        markers=TREE / "markers.tsv",
    log:
        CORRELATE_LOGS / "{method}/{linkage}/markers.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(seconds=by_layout(reading_seconds)),
    params:
        launch=launcher,
        origin=matrix_origin,
        blocks=lambda wildcards, input: Path(input.done).with_name("blocks"),
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} markers"
    shell:
        "{params.launch:q} find_markers --blocks {params.blocks:q} --clusters {input.clusters:q}"
        " --markers {output.markers:q} --log {log:q}"


rule write_report:
    input:
        report_parts,
        account=rules.split_matrix.output.account,
        described=VALUES,
        annotations=annotations_file,
    output:
        report=shown("results/correlate/{name}/report.html", "correlate"),
        tables=directory("results/correlate/{name}/tables"),
    log:
        CORRELATE_LOGS / "report.log",
    conda:
        "../../envs/tilewise.yaml"
    threads: 1
    resources:
        **needs(seconds=10),
    params:
        launch=launcher,
        origin=annotated_origin,
        settings=report_settings,
    message:
        "{wildcards.name}: writing {output.report}"
    shell:
        "{params.launch:q} write_report --settings {params.settings:q} --account {input.account:q}"
        " --values {input.described:q} --annotations={input.annotations:q}"
        " --tables {output.tables:q} --report {output.report:q} --log {log:q}"
