"""Finding Java, and starting Spark's JVM quietly and quickly."""

import contextlib
import functools
import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from importlib import resources
from pathlib import Path

from semrel_spark.engine import internals, stopping
from semrel_spark.errors import SemrelError, UserError

_OLDEST_JAVA = 25
# Lines that Java and Spark print at every start. The pattern must suit grep -E too.
CHATTER = (
    "^(WARNING: Using incubator|WARNING: package sun.security.action not in|Setting default log level"
    "|To adjust logging|Picked up |.*AOT ?(Cache|[Cc]onfiguration|cache) )"
)


@functools.cache
def find_java() -> str:
    """The Java that Spark will start. It must be recent enough."""
    home = os.environ.get("JAVA_HOME")
    java = shutil.which("java", path=str(Path(home, "bin")) if home else None)
    needed = f"Spark needs Java {_OLDEST_JAVA} or later"
    if not java:
        where = f"in JAVA_HOME ({home})" if home else "on the PATH"
        raise UserError(f"{needed}, and there is no java {where}. Install a JDK.")
    shown = subprocess.run([java, "-fullversion"], capture_output=True, text=True, check=False).stderr
    version = re.search(r'version "(?:1\.)?(\d+)', shown)
    if not version or int(version[1]) < _OLDEST_JAVA:
        raise UserError(f"{needed}, but {java} says: {shown.strip()[:200]}. Set JAVA_HOME to a newer JDK.")
    return java


def class_archive() -> Path:
    """Where the ahead-of-time cache of Spark's classes is kept, for this Java and pyspark."""
    import pyspark

    files = [Path(find_java()).resolve(), Path(pyspark.__file__).resolve()]
    digest = hashlib.sha256(repr([(file, file.stat().st_mtime) for file in files]).encode()).hexdigest()
    return Path(pyspark.__file__).parent.with_name("semrel-cache") / f"{digest[:16]}.aot"


def java_options() -> str:
    logging = Path(str(resources.files("semrel_spark.engine") / "log4j2.properties")).as_uri()
    options = [f'"-Dlog4j2.configurationFile={logging}"', "-XX:+UseParallelGC", "-Xlog:disable"]
    if Path("/sys/kernel/mm/transparent_hugepage").exists():
        options.append("-XX:+UseTransparentHugePages")
    if class_archive().exists():
        options.append(f'"-XX:AOTCache={class_archive()}"')
    return " ".join(options)


class _Recording:
    """While one is wanted, a JVM that starts without an archive records its classes into a draft."""

    is_wanted = False
    draft: Path | None = None

    @classmethod
    def option(cls) -> str:
        archive = class_archive()
        if not cls.is_wanted or archive.exists() or archive.with_suffix(".refused").exists():
            return ""
        try:
            shutil.rmtree(archive.parent, ignore_errors=True)  # those of other versions
            archive.parent.mkdir(exist_ok=True)
            cls.draft = Path(tempfile.mkdtemp(dir=archive.parent), "draft")
        except OSError:  # the installation is read-only
            return ""
        stopping.CLEAN_UPS.append(functools.partial(shutil.rmtree, cls.draft.parent, ignore_errors=True))
        return f' "-XX:AOTCacheOutput={cls.draft}"'


@contextlib.contextmanager
def keeping_classes(progress: Callable[[str], None]) -> Iterator[None]:
    """For a command. If it starts a JVM and succeeds, that JVM is ended and its classes are archived."""
    _Recording.is_wanted, _Recording.draft = True, None
    try:
        yield
        if draft := _Recording.draft:
            progress("Keeping Spark's classes, once, so that later runs start sooner.")
            internals.end_jvm()
            with contextlib.suppress(OSError):  # another first run may have cleared the folder
                if draft.exists():
                    draft.replace(class_archive())
                elif draft.parent.exists():  # some builds of Java cannot archive classes
                    class_archive().with_suffix(".refused").touch()
    finally:
        _Recording.is_wanted = False
        if _Recording.draft:
            shutil.rmtree(_Recording.draft.parent, ignore_errors=True)


def _relay(pipe: int) -> None:
    with open(pipe, errors="replace") as lines:
        for line in lines:
            if not re.match(CHATTER, line):
                sys.stderr.write(line)


def start_context(settings: dict[str, str]) -> None:
    """What the JVM prints goes to standard error, less its greetings."""
    from pyspark import SparkConf, SparkContext
    from pyspark.errors import PySparkRuntimeError

    options = {"spark.driver.extraJavaOptions": java_options() + _Recording.option()}
    conf = SparkConf(loadDefaults=False).setAll(list((options | settings).items()))
    reading, writing = os.pipe()
    threading.Thread(target=_relay, args=(reading,), daemon=True).start()
    try:
        launched = internals.launch_jvm(conf, writing)
    except PySparkRuntimeError:
        raise SemrelError("Spark did not start. Its own message is above.") from None
    finally:
        os.close(writing)
    SparkContext(conf=conf, **launched)
