"""Jars that tests need, fetched once from Maven Central into the checkout's `.tools` folder."""

import shutil
import urllib.request
from importlib import metadata
from pathlib import Path

_VERSION = metadata.version("graphframes-py")
GRAPHFRAMES = [
    f"io.graphframes:{name}-spark4_2.13:{_VERSION}" for name in ("graphframes", "graphframes-graphx")
]
LUCENE = [f"org.apache.lucene:lucene-{name}:9.12.3" for name in ("core", "analysis-common")]
AXE = "com.deque.html.axe-core:playwright:4.11.3"  # holds the accessibility checker, as a script
HADOOP = [
    "org.bouncycastle:bcutil-jdk18on:1.87",
    "org.bouncycastle:bcprov-jdk18on:1.87",
    "org.bouncycastle:bcpkix-jdk18on:1.87",
    "org.apache.hadoop:hadoop-client-minicluster:3.5.0",
    "org.junit.jupiter:junit-jupiter-api:6.1.3",
    "org.opentest4j:opentest4j:1.3.0",
]
_FOLDER = Path(__file__).parent.parent / ".tools" / "jars"


def fetch(*coordinates):
    paths = []
    for group, artifact, version in (coordinate.split(":") for coordinate in coordinates):
        paths.append(path := _FOLDER / f"{artifact}-{version}.jar")
        if not path.exists():
            _FOLDER.mkdir(parents=True, exist_ok=True)
            url = f"https://repo1.maven.org/maven2/{group.replace('.', '/')}/{artifact}/{version}/{path.name}"
            shutil.move(urllib.request.urlretrieve(url)[0], path)
    return list(map(str, paths))
