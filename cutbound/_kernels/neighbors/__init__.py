"""The kernels of `cutbound.neighbors`."""
