# In: a job's groups and trees, or its networks. Out: its heatmaps, `report.html`, and the tables behind that.
#
# Only these rules read the annotations, so a change to those costs little.


ruleorder: report_network > write_report


rule draw_heatmap:
    input:
        **rules.group_vectors.output,
        matrix=rules.write_matrix.output.matrix,
        merges=rules.build_tree.output.merges,
        clusters=rules.cut_tree.output.clusters,
        described=rules.describe_values.output.described,
        embedded=rules.describe_values.output.embedded,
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
        seed=correlate.setting("seed"),
        title="{name}: {method}, {linkage} linkage",
    message:
        "{wildcards.name}: {wildcards.method}, {wildcards.linkage} heatmap"
    shell:
        "{params.launch:q} correlate/draw_heatmap --matrix {input.matrix:q}"
        " --merges {input.merges:q} --clusters {input.clusters:q} --values {input.described:q}"
        " --groups {input.groups:q} --annotations {params.annotations:q} --seed {params.seed}"
        " --method {wildcards.method} --title {params.title:q} --heatmap {output.heatmap:q}"
        " --log {log:q}"


rule write_report:
    input:
        **rules.group_vectors.output,
        others=correlate.reported,
        description=rules.split_matrix.output.description,
        described=rules.describe_values.output.described,
        embedded=rules.describe_values.output.embedded,
        annotations=correlate.annotations,
    output:
        report=report(
            "results/correlate/{name}/report.html",
            category="correlate",
            subcategory="{name}",
        ),
        findings="results/correlate/{name}/findings.txt",
        tables=directory("results/correlate/{name}/tables"),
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
    message:
        "{wildcards.name}: writing the report"
    shell:
        "{params.launch:q} correlate/write_report --settings {params.settings:q}"
        " --description {input.description:q} --values {input.described:q}"
        " --groups {input.groups:q} --annotations {params.annotations:q} --tables {output.tables:q}"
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
