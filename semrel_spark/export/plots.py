"""Ben Mohamed et al.'s Fig. 3: bigrams by their three scaled scores, coloured by group."""

from pathlib import Path

from semrel_spark.errors import UserError
from semrel_spark.method import triage
from semrel_spark.query import collocations
from semrel_spark.query.result import Result

_POINTS = 9000


def scatter(result: Result, path: Path) -> str:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise UserError("Plots need matplotlib: install semrel-spark[plot].") from None
    points, rows = collocations.scatter(result, _POINTS)
    figure = Figure(figsize=(8, 6), layout="constrained")
    if path.suffix[1:].lower() not in figure.canvas.get_supported_filetypes().keys() - {"pgf"}:  # needs TeX
        raise UserError("Name the picture with an extension such as .png, .svg or .pdf.")
    axes = figure.add_subplot(projection="3d", xlabel="PMI", ylabel="t", zlabel="log-likelihood ratio")
    for group in result.triage(samples=0):
        name = "no group" if group.group == triage.UNCLUSTERED else f"group {group.group}"
        name += f": {group.size:,}" + ", excluded" * group.excluded
        axes.scatter(
            *points[rows["group"].to_numpy() == group.group].T, s=6, marker=".x"[group.excluded], label=name
        )
    figure.legend(loc="outside right center", markerscale=2.5, frameon=False)
    figure.savefig(path, dpi=150)
    return f"{len(points):,} bigrams"
