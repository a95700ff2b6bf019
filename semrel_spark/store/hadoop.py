"""Hadoop's settings, which are how a cluster tells its programs where HDFS and S3 are.

They come from Hadoop's own files, then from `spark.hadoop.*` in spark-defaults.conf, then from the session.
The driver hands them on to every task.
"""

import functools
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any
lazy from xml.etree import ElementTree

from semrel_spark.errors import UserError

_PREFIX = "spark.hadoop."
_WANTED = ("fs.", "dfs.", "hadoop.security.", "hadoop.rpc.")
_IN_CONTAINER = "__spark_conf__/__hadoop_conf__"  # where Spark puts the submitter's files on YARN

given: dict[str, str] = {}  # by the session, or in a task by the driver


def read_properties(path: Path) -> dict[str, str]:
    """A file of Spark's settings, or nothing if there is none."""
    import javaproperties

    found = javaproperties.loads(path.read_text("utf-8")) if path.is_file() else {}
    return {key: value.strip() for key, value in found.items()}


def spark_defaults() -> dict[str, str]:
    folder = os.environ.get("SPARK_CONF_DIR") or Path(os.environ.get("SPARK_HOME") or os.devnull, "conf")
    return read_properties(Path(folder, "spark-defaults.conf"))


def from_spark(settings: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key.removeprefix(_PREFIX): value for key, value in settings if key.startswith(_PREFIX)}


@functools.cache
def from_files() -> dict[str, str]:
    home = Path(os.environ.get("HADOOP_HOME") or os.devnull, "etc", "hadoop")
    folder = os.environ.get("HADOOP_CONF_DIR") or os.environ.get("YARN_CONF_DIR") or home
    found: dict[str, str] = {}
    for path in (
        Path(own, f"{name}-site.xml") for own in (folder, _IN_CONTAINER) for name in ("core", "hdfs")
    ):
        try:
            rows = ElementTree.parse(path).iter("property") if path.is_file() else ()
        except ElementTree.ParseError as error:
            raise UserError(f"{path} is not well-formed: {error}") from None
        found |= {row.findtext("name", "").strip(): row.findtext("value", "").strip() for row in rows}
    return found | from_spark(spark_defaults().items())


def settings() -> dict[str, str]:
    return {key: value for key, value in (from_files() | given).items() if key.startswith(_WANTED) and value}


def s3_options(bucket: str) -> dict[str, Any]:
    """What `fs.s3a.*` says of a bucket, as arguments of Arrow's `S3FileSystem`."""
    known = settings()

    def setting(name: str) -> str:
        return known.get(f"fs.s3a.bucket.{bucket}.{name}") or known.get(f"fs.s3a.{name}", "")

    options = {
        "endpoint_override": (endpoint := setting("endpoint")),
        "region": setting("endpoint.region"),
        "scheme": setting("connection.ssl.enabled") == "false" and "http",
        "force_virtual_addressing": bool(endpoint) and setting("path.style.access") == "false",
    }
    provider = setting("aws.credentials.provider")
    if provider.endswith("AnonymousAWSCredentialsProvider") and "," not in provider:
        options["anonymous"] = True
    elif "AssumedRole" in provider:
        options["role_arn"] = setting("assumed.role.arn")
    elif setting("access.key"):
        options |= {
            name.replace(".", "_"): setting(name) for name in ("access.key", "secret.key", "session.token")
        }
    return {name: value for name, value in options.items() if value}
