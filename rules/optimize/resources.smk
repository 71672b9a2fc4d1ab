# What a search asks for. Only the user knows what an evaluation of their own takes.

BUILT_IN_SECONDS = {"benchmark": 3e-4, "panel": 2e-3}  # Each evaluation, with the algorithm's share


def local_workers(wildcards):
    """By default the seeds share the cores. On a cluster each seed has a submission's."""
    kind, engine = problem_of(wildcards).kind, ENGINES[wildcards.name]
    if not engine.is_local or (kind, engine.engine) == ("benchmark", "processes"):
        return 0
    if on_cluster():
        return engine.workers or threads_for(1e9)
    cores = workflow.global_resources.get("_cores").value or 1
    return engine.workers or max(1, cores // len(optimize_job(wildcards)["seeds"]))


def search_threads(wildcards):
    return local_workers(wildcards) or 1


def search_memory(wildcards, input):
    job, problem, engine = optimize_job(wildcards), problem_of(wildcards), ENGINES[wildcards.name]
    width = len(problem.variables) or max(problem.max_features, problem.options.get("n_var", 30))
    record = job["evaluations"] * (200 + 32 * width)
    distances = 130 * job["population"] ** 2
    each = 5e7 if problem.kind in BUILT_IN_SECONDS else engine.memory * 1e6
    own = {"processes": 0, "dask": 1e8, "spark": 8e8}[engine.engine]
    return record + distances + own + local_workers(wildcards) * each


def search_seconds(wildcards, input):
    engine = ENGINES[wildcards.name]
    each = BUILT_IN_SECONDS.get(problem_of(wildcards).kind, engine.seconds)
    elsewhere = 1 if engine.is_local else engine.workers or 1
    return optimize_job(wildcards)["evaluations"] * each / elsewhere
