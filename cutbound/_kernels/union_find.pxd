"""Disjoint sets in one array of parents, in which a root is its own.

Invariant: no parent comes after its child. So a set's root is its first vertex, and one ascending
pass can point every vertex at its root.
"""

from .typedefs cimport vertex_t


cdef inline void separate(vertex_t* parent, Py_ssize_t n) noexcept nogil:
    """Make each vertex a set of its own."""
    cdef Py_ssize_t v
    for v in range(n):
        parent[v] = <vertex_t>v


cdef inline vertex_t find(vertex_t* parent, vertex_t v) noexcept nogil:
    """The root of v's set. Two steps nearly always reach it; longer paths are shortened."""
    cdef vertex_t root = parent[parent[v]]
    while parent[root] != root:
        parent[v], v = parent[root], root
        root = parent[parent[root]]
    return root


cdef inline bint unite(vertex_t* parent, vertex_t u, vertex_t v) noexcept nogil:
    """Join the sets of u and v. Returns whether they were apart."""
    u, v = find(parent, u), find(parent, v)
    if u == v:
        return False
    parent[max(u, v)] = min(u, v)
    return True


cdef vertex_t number_sets(const vertex_t* parent, vertex_t* number, Py_ssize_t n) noexcept nogil
