from tilewise.align.summary import summarise_batch
from tilewise.job import run

run(summarise_batch)
