"""A thread pool for kernels, which run without the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


class ThreadPool:
    """The calling thread is one of the threads, so a pool of one starts none."""

    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(max(1, threads - 1))

    def map(self, job: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        """The results in the order of the items. Each thread takes the next item until none is left."""
        return self.map_with_thread(lambda item, _: job(item), items)

    def map_with_thread(self, job: Callable[[Item, int], Result], items: Iterable[Item]) -> list[Result]:
        """Like `map`, but the job also gets its thread's number, to pick scratch memory by."""
        listed, results = list(items), {}
        pending = enumerate(listed)

        def work(thread: int) -> None:
            for position, item in pending:
                results[position] = job(item, thread)

        others = [self._executor.submit(work, thread) for thread in range(1, min(self.threads, len(listed)))]
        work(0)
        for other in others:
            other.result()
        return [results[position] for position in range(len(listed))]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._executor.shutdown()
