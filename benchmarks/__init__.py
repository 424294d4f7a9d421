"""Speed and memory, each beside a baseline taken in the same run. See docs/benchmarks.md."""
