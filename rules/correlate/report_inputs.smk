# What the heatmaps and the report of a job depend on.

VALUES = "results/correlate/{name}/values.tsv"


def annotations_file(wildcards):
    return correlate_job(wildcards)["annotations"] or []


def annotated_origin(wildcards):
    return f"{matrix_origin(wildcards)} {stamps([annotations_file(wildcards)])}"


def report_parts(wildcards):
    job = correlate_job(wildcards)
    files = [*rules.choose_k.output, *rules.cut_tree.output, *rules.draw_heatmap.output]
    if job["between"] == "samples":
        files += [*rules.find_neighbours.output, *rules.find_markers.output]
    return expand(files, name=wildcards.name, method=job["methods"], linkage=job["linkages"])


def report_settings(wildcards):
    keys = "between", "transform", "methods", "linkages", "resamples", "seed"
    return json.dumps({"name": wildcards.name} | {key: setting(key)(wildcards) for key in keys})
