"""The benchmarks of `make bench`: Orrery beside its peers, in one run."""
