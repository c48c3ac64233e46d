"""One way from a table to edges, for `read_graph`, `convert` and `read_network`.

`doubts` asks about what may be no edge, `cells` reads the ends and weights a batch at a time, and
`numbering` gives every id its position.
"""
