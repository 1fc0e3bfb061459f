"""Benchmarks, each beside a peer in one run. `./run bench [SUITE...]` runs them."""
