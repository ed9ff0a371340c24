"""What the cluster tests and the benchmark share: the lab, its objects and ways to wait."""
