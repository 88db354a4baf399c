"""A site of meters and their server on one machine, for the demo, the benchmark and the tests."""
