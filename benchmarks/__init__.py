"""Our figures beside those of peers. See docs/benchmarks.md."""
