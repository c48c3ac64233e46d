"""Disjoint sets in one array: a root holds minus its set's size, any other vertex its parent."""

from .typedefs cimport vertex_t


cdef inline vertex_t above(const vertex_t* parent, vertex_t v) noexcept nogil:
    """v's parent, or v if it is a root. Takes no branch."""
    return parent[v] ^ ((parent[v] ^ v) & (parent[v] >> 31))


cdef inline vertex_t find(vertex_t* parent, vertex_t v) noexcept nogil:
    """The root of v's set. Two steps nearly always reach it; longer paths are shortened."""
    cdef vertex_t root = above(parent, above(parent, v))
    while parent[root] >= 0:
        parent[v], v = parent[root], root
        root = above(parent, parent[root])
    return root


cdef inline bint unite(vertex_t* parent, vertex_t u, vertex_t v) noexcept nogil:
    """Join the sets of u and v. Returns whether they were apart."""
    u, v = find(parent, u), find(parent, v)
    if u == v:
        return False
    cdef vertex_t size = parent[u] + parent[v], swap = (u ^ v) & -<vertex_t>(parent[u] > parent[v])
    parent[u ^ swap], parent[v ^ swap] = size, u ^ swap
    return True


cdef vertex_t number_sets(vertex_t* parent, vertex_t* number, Py_ssize_t n) noexcept nogil
