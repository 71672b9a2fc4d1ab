# The start and end of a run: outdated results set aside, and a failure told in one line.

import time

STARTED = time.time()
explanations = {}


def is_news(record):
    """Where a job has explained its failure, keep Snakemake's account of it to Snakemake's log."""
    if f"non-zero exit status {EXPLAINED}." in str(record.msg):
        return False
    if getattr(record, "event", None) != "job_error":
        return True
    logs = [Path(path).read_text("utf-8") for path in record.log if Path(path).exists()]
    lines = [line for text in logs for line in text.splitlines() if line.startswith(PREFIX)]
    explanations.update(dict.fromkeys(lines))
    return not lines


onstart:
    for handler in logger.handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(is_news)
    lift_rate_limit()


onsuccess:
    set_aside_outdated()
    if "correlate" in JOBS:
        repeat_accounts(STARTED)


onerror:
    set_aside_outdated()
    # In these cases the job's own line went to another machine, or has scrolled away.
    if not workflow.local_exec or workflow.execution_settings.keep_going:
        for line in explanations:
            logger.error(line)
