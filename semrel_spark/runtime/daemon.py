"""Spark's daemon for Python workers in local mode, with two savings for every task.

Spark puts its own zip files and a jar first on the module path. They hold no bytecode, so each worker
would compile pyspark anew, and each task would scan them again. The installed pyspark is the same one.
"""

import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(100_000)
    sys.path[:] = [entry for entry in sys.path if not entry.endswith((".zip", ".jar"))]
    for archive in [entry for entry in sys.path_importer_cache if ".zip" in entry or ".jar" in entry]:
        del sys.path_importer_cache[archive]

    from pyspark import daemon

    import semrel_spark.runtime.pipeline  # noqa: F401  # once here, rather than in every forked worker

    daemon.manager()
