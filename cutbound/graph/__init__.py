"""The graph container, and the way into it.

Any input becomes an `edge_list`, through `foreign` if it is another package's object. `edges` makes
that canonical, `structure` holds the result, and `container` has the public `Graph`. For a graph
that does not fit in memory, `runs` sorts the edges into `blocks`, which `saved/` writes and reads.
"""
