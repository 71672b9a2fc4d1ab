import os

from tilewise.job import run
from tilewise.optimize.lifetime import end_with_parent
from tilewise.optimize.settings import ONE_THREAD

os.environ.update(ONE_THREAD)  # Before numpy reads it
end_with_parent()

from tilewise.optimize.seed import search_seed  # noqa: E402

run(search_seed)
