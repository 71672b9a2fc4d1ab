# What a job asks for, and how jobs are put together for a cluster's queue.

from math import ceil

from tilewise.machine import allocated_cores, memory_limit

MAX_THREADS = 16
LIBRARIES_MB = 300
TIME_MARGIN = 8
SNAKEMAKE_MB = 250  # On a node, a job runs under two processes of Snakemake's own.


# On a node, Snakemake would use every core that it can see, for a job's threads and a group's jobs.
if not workflow.is_main_process and allocated_cores():
    workflow.register_resource("_cores", allocated_cores())


def on_cluster():
    return workflow.non_local_exec or not workflow.is_main_process


def needs(memory=0, seconds=0, libraries_mb=LIBRARIES_MB):
    """A rule's `resources`, from the bytes of its data and its seconds on one core.

    Each is a number, or a function of the wildcards and the input. The time has a wide margin, for
    slow nodes and shared disks, and each retry asks for as much again of both.
    """

    def estimate(amount, wildcards, input):
        return amount(wildcards, input) if callable(amount) else amount

    def mem_mb(wildcards, input, attempt):
        base = libraries_mb + SNAKEMAKE_MB * on_cluster()
        return attempt * ceil(base + estimate(memory, wildcards, input) / 1e6)

    def runtime(wildcards, input, threads, attempt):
        return attempt * ceil(5 + TIME_MARGIN * estimate(seconds, wildcards, input) / threads / 60)

    return {"mem_mb": mem_mb, "runtime": runtime}


def per_input_byte(factor):
    return lambda wildcards, input: factor * input.size


def threads_for(work, share=1):
    """A thread for each million of `work`, up to the job's share of the cores. On a cluster the
    cores are those of one submission, and so all the job's own."""
    cores = workflow.global_resources.get("_cores").value or MAX_THREADS
    return max(1, min(int(cores * (1 if on_cluster() else share)), int(work / 1e6), MAX_THREADS))


def memory_for_data():
    """The most that one job can have, less its libraries. A cluster's is known only if given."""
    given = workflow.global_resources.get("mem_mb").value
    limits = [given * 1e6] if given else []
    limits += [] if on_cluster() else [memory_limit()]
    return min(limits, default=float("inf")) - 2e8


def group_of(kind, *keys):
    """Jobs with the same keys are submitted together, as many as `--group-components` gives the
    kind. Snakemake looks that number up by the group's parent."""
    group = "-".join([kind, *map(str, keys)])
    workflow.parent_groupids[group] = kind
    return group
