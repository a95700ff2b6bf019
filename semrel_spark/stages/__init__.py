"""One module for each stage of the build, in the order given by `runtime.pipeline`."""
