"""`python -m semrel_spark` is the `semrel` command."""

from semrel_spark.cli.main import main

main()
