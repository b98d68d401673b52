"""Threads for kernels, which run without the GIL."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class Crew:
    """Runs one job per thread, the first on the calling thread."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._pool = ThreadPoolExecutor(max(1, threads - 1))

    def map(self, job: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        others = [self._pool.submit(job, item) for item in items[1:]]
        return [job(items[0]), *(other.result() for other in others)]

    def __enter__(self) -> "Crew":
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown()
