# In: a job's groups and trees, or its networks. Out: its heatmaps and figures, `report.html`, and the
# tables behind that.
#
# Unless they choose samples or batches, only these rules read the annotations, so a change to those
# costs little.


ruleorder: report_network > write_report


rule draw_heatmap:
    input:
        **rules.group_vectors.output,
        **rules.describe_values.output,
        matrix=rules.write_matrix.output.matrix,
        merges=rules.build_tree.output.merges,
        clusters=rules.cut_tree.output.clusters,
        annotations=correlate.annotations,
    output:
        heatmap=report(
            "results/correlate/{name}/{method}/{linkage}/heatmap.png",
            category="correlate",
            subcategory="{name}",
        ),
    log:
        "logs/correlate/{name}/{method}/{linkage}/heatmap.log",
    priority: 1
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **correlate.costs.reading_matrix(libraries_mb=300),
    params:
        launch=plan.launch,
        recipe=correlate.heatmap_recipe,
        annotations=correlate.annotation_arguments,
        survival=correlate.survival,
        seed=correlate.setting("seed"),
        title="{name}: {method}, {linkage} linkage",
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} heatmap"
    shell:
        "{params.launch:q} correlate/draw_heatmap --matrix {input.matrix:q}"
        " --merges {input.merges:q} --clusters {input.clusters:q} --values {input.described:q}"
        " --groups {input.groups:q} --annotations {params.annotations:q} --seed {params.seed}"
        " --survival {params.survival:q} --method {wildcards.method} --title {params.title:q}"
        " --heatmap {output.heatmap:q} --log {log:q}"


rule draw_figures:
    input:
        **rules.group_vectors.output,
        **rules.describe_values.output,
        markers=correlate.marked,
        annotations=correlate.annotations,
    output:
        figures=directory("results/correlate/{name}/figures"),
    log:
        "logs/correlate/{name}/figures.log",
    priority: 2  # It is the first to find a fault in the survival data.
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(per_input_byte(20), seconds=10, libraries_mb=300),
    params:
        launch=plan.launch,
        recipe=correlate.figures_recipe,
        annotations=correlate.annotation_arguments,
        survival=correlate.survival,
        between=correlate.setting("between"),
        seed=correlate.setting("seed"),
    message:
        "{wildcards.name}: drawing the figures"
    shell:
        "{params.launch:q} correlate/draw_figures --values {input.described:q}"
        " --groups {input.groups:q} --annotations {params.annotations:q}"
        " --survival {params.survival:q} --between {params.between} --seed {params.seed}"
        " --figures {output.figures:q} --log {log:q}"


rule write_report:
    input:
        **rules.group_vectors.output,
        **rules.describe_values.output,
        others=correlate.reported,
        description=rules.split_matrix.output.description,
        annotations=correlate.annotations,
    output:
        report=report(
            "results/correlate/{name}/report.html",
            category="correlate",
            subcategory="{name}",
        ),
        findings="results/correlate/{name}/findings.txt",
        methods="results/correlate/{name}/methods.txt",
        tables=expand("results/correlate/{{name}}/tables/{table}.tsv", table=correlate.tables),
    log:
        "logs/correlate/{name}/report.log",
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(seconds=10),
    params:
        launch=plan.launch,
        recipe=correlate.report_recipe,
        settings=correlate.report_settings,
        annotations=correlate.annotation_arguments,
        survival=correlate.survival,
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} correlate/write_report --settings {params.settings:q}"
        " --description {input.description:q} --values {input.described:q}"
        " --groups {input.groups:q} --annotations {params.annotations:q} --survival {params.survival:q}"
        " --methods {output.methods:q}"
        " --findings {output.findings:q} --report {output.report:q} --log {log:q}"


rule report_network:
    input:
        summaries=correlate.network_summaries,
        description=rules.split_matrix.output.description,
    output:
        page=report(
            "results/correlate/{name}/report.html",
            category="correlate",
            subcategory="{name}",
        ),
        findings="results/correlate/{name}/findings.txt",
    log:
        "logs/correlate/{name}/report.log",
    wildcard_constraints:
        name=correlate.network_names,
    localrule: True
    conda:
        "../../envs/tilewise.yaml"
    resources:
        **plan.needs(libraries_mb=100),
    params:
        launch=plan.launch,
        recipe=correlate.report_recipe,
        between=correlate.setting("between"),
        selection=correlate.selection,
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} correlate/report_network --name {wildcards.name:q}"
        " --description {input.description:q} --between {params.between}"
        " --selection {params.selection:q} --summaries {input.summaries:q}"
        " --findings {output.findings:q} --page {output.page:q} --log {log:q}"
