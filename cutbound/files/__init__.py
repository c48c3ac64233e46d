"""From files to graphs. A file travels through these in order.

streams      a path or a folder, to its files and their text
tables/      a file, a folder or a data frame, to a table whose columns have roles
edges/       such a table, to numbered edges
formats/     or else a graph format, such as GraphML, to the same
nodes        a table of vertices, and how it joins the edges
graphs       `read_graph`, which joins these steps
conversion   `convert`, which does so for edges that exceed memory

Tables leave through `writers` and `workbook_writer`. The other modules serve several steps.
"""
