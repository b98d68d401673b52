"""numba's disk cache, made safe: a file that is damaged or cannot be written only costs a compile."""

import hashlib
import inspect
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from numba.core import caching, serialize

from mlrule_gui.engine.cache_folders import cache_folder, package_of


class _Locator(caching._CacheLocator):
    """Unlike numba's own, it also accepts a folder that can only be read."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._py_file, self._lineno = inspect.getfile(function), function.__code__.co_firstlineno

    @classmethod
    def from_function(cls, function: Callable[..., Any], _file: str) -> "_Locator":
        return cls(function)

    def get_cache_path(self) -> str:
        return str(cache_folder(package_of(Path(self._py_file))))

    def get_source_stamp(self) -> None:
        """The folder's name already stands for the source."""

    def get_disambiguator(self) -> str:
        return f"{Path(self._py_file).parent.name}-{self._lineno}"


class _CheckedFiles:
    """Stores each entry with its key and a checksum, since damaged machine code would crash the process."""

    def __init__(self, files: caching.IndexDataCacheFile) -> None:
        self._files, self.flush = files, files.flush

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps((key, data))
        self._files.save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: object) -> object:
        if (entry := self._files.load(key)) is None:
            return None
        checksum, content = entry
        if hashlib.sha256(content).digest() != checksum:
            return None
        stored_key, data = pickle.loads(content)
        return data if stored_key == key else None


class KernelCache(caching.FunctionCache):
    class _impl_class(caching.CompileResultCacheImpl):
        _locator_classes: Any = (_Locator,)

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file: Any = _CheckedFiles(self._cache_file)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(signature, compiled)
