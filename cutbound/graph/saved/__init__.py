r"""The saved graph. Kernels trust a `Graph`, so whatever is read is checked first.

Numbers are little-endian, words are ASCII padded with zero bytes, and nothing is pickled. Every
version opens with this header:

    8 bytes   the magic string \x89CBG\r\n\x1a\n
    4         the version, unsigned
    4         the type of the weights: <i8, <f8, or none if all are 1
    4         the type of the ids: a NumPy number type such as <i8, json, or none for positions
    4         `Graph.symmetrize`: sum or max
    3 x 8     the vertices n, the edges m, and the size b of the vertices' part, unsigned

Versions 2 and 3 list each edge from both of its ends. A vertex's row holds its neighbours in rising
order, and a block holds consecutive rows. A row that is not marked as weighted has weights of 1.

    8         the number of blocks c, unsigned
    8         the total weight, as float64 if the weights are, and otherwise as int64
    varies    each block: the weights of its weighted rows, then its rows' neighbours as int32
    24 c      for each block, as int64: its first row, its offset in the file, and its CRC-32
    4 n       each row's length, as int32
    n         for each row, 1 if it is weighted and otherwise 0
    b         the vertices' part
    4         the CRC-32 of all earlier bytes outside the blocks

In versions 1 and 2 the vertices' part is the n distinct ids: raw numbers, or a JSON list in which
tuples are lists. In version 3 it is:

    8         the size of the ids, unsigned
    varies    the ids
    varies    a line of JSON with any of file_base, was_directed and shape; and with columns, a list
              of pairs of a name and its cells
    varies    for each column whose cells are null there, an array in NumPy's .npy format

Version 1 lists each edge once. It is read whole, or mapped with `mmap=True`, and a mapped file must
not be overwritten in place while its graph is in use.

    2 x 4 m   all tails, then all heads, as int32; the pairs rise strictly, with tail < head
    8 m or 0  the weights, each above 0
    b         the vertices' part
    4         the CRC-32 of all earlier bytes
"""
