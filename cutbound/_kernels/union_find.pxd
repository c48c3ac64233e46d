"""Disjoint sets in one array: a root holds minus its set's size, any other vertex its parent."""

from .typedefs cimport vertex_t


cdef inline vertex_t find(vertex_t* parent, vertex_t v) noexcept nogil:
    """The root of v's set. Halves the path on the way."""
    cdef vertex_t above = parent[v]
    while above >= 0:
        if parent[above] < 0:
            return above
        parent[v] = parent[above]
        v = parent[v]
        above = parent[v]
    return v


cdef inline bint unite(vertex_t* parent, vertex_t u, vertex_t v) noexcept nogil:
    """Join the sets of u and v. Returns whether they were apart."""
    u, v = find(parent, u), find(parent, v)
    if u == v:
        return False
    if parent[u] > parent[v]:
        u, v = v, u
    parent[u] += parent[v]
    parent[v] = u
    return True


cdef vertex_t number_sets(vertex_t* parent, vertex_t* number, Py_ssize_t n) noexcept nogil
