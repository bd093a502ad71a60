"""A pool without processes, for tests that do not need a job to be stopped."""

from concurrent.futures import Future
from contextlib import closing

from camels.evaluation.jobs import Outcome


class InlinePool:
    size = 1

    def __init__(self):
        self.log = []

    def __call__(self, options):
        return closing(self)

    def submit(self, payload, job):
        self.log.append((payload, job.work))
        future = Future()
        try:
            job.work.warm_up(payload)
            future.set_result(Outcome("ok", job.work.run(payload)))
        except Exception as error:
            future.set_result(Outcome("crash", message=str(error)))
        return future

    def close(self):
        pass
