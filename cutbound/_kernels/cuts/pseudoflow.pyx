"""Hochbaum's pseudoflow algorithm, up to a label past which push-relabel is faster.

Vertices hang in trees, and only a root holds excess. A tree with excess joins a tree one label
lower, and sends its excess to that tree's root, splitting off wherever an arc is too narrow. Where
arcs run one way and are wide, as in a closure, excess and deficits meet along the trees in a third
of the steps that push-relabel takes.

With `side` = SINK the deficits move instead, and the loops see every arc reversed.

Invariant: a child's label is at least its parent's, a deficit has label 0, and along a residual arc
the label falls by at most 1. So a tree above a label that no vertex has can reach no deficit.

Sources: Hochbaum (2008); Chandran and Hochbaum (2009) for the highest label first.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memset

from ..interrupt cimport tick
from ..memory cimport allocate
from ..typedefs cimport vertex_t
from .network cimport Layout, ResidualNetwork, carry, head_of, leads_on, sign_of
from .terms cimport FREE, SINK, SOURCE

cdef enum:
    NONE = -1
    HIGHEST = 64  # a tree whose label passes this is left as it is
    BARRED = 255  # the label of a terminal, and of a vertex that can reach no target

cdef struct Node:
    vertex_t parent, child, next, previous  # the last two among the parent's children
    uint32_t up        # the arc to the parent
    uint32_t current   # the next arc to try
    vertex_t waiting   # the next root in the same stack


cdef struct Forest:
    Layout net
    Node* node
    uint8_t* label
    vertex_t* stack  # for each label, of the roots with excess
    int32_t* count   # for each label, of the vertices
    int top


cdef inline void attach(Node* node, vertex_t v, vertex_t parent, uint32_t up) noexcept nogil:
    cdef vertex_t sibling = node[parent].child
    node[v].parent, node[v].up, node[v].next, node[v].previous = parent, up, sibling, NONE
    node[sibling].previous, node[parent].child = v, v


cdef inline void detach(Node* node, vertex_t v) noexcept nogil:
    cdef vertex_t previous = node[v].previous, next = node[v].next
    cdef vertex_t* link = &node[node[v].parent].child if previous == NONE else &node[previous].next
    link[0], node[next].previous, node[v].parent = next, previous, NONE


cdef inline void stack_root(Forest* forest, vertex_t v) noexcept nogil:
    cdef int label = forest.label[v]
    if label <= HIGHEST:
        forest.node[v].waiting, forest.stack[label] = forest.stack[label], v
        forest.top = max(forest.top, label)


cdef inline int64_t merge(Forest* forest, int side, vertex_t v, uint32_t a) noexcept nogil:
    """Hang v's tree from the head of its arc `a`, and send on the excess. Returns the steps."""
    cdef Layout net = forest.net
    cdef Node* node = forest.node
    cdef vertex_t above, parent = head_of(net.link[a])
    cdef int64_t amount, held, left, steps = 0, sign = sign_of(side)
    cdef uint32_t mate
    while node[v].parent != NONE:
        above, mate = node[v].parent, net.arc[node[v].up].mate
        detach(node, v)
        attach(node, v, parent, a)
        v, parent, a = above, v, mate
    attach(node, v, parent, a)
    left = sign * net.excess[v]
    while parent != NONE:
        a = node[v].up
        mate = net.arc[a].mate
        amount = min(left, net.arc[mate if side else a].residual)
        net.excess[v] = sign * (left - amount)
        if amount < left:
            detach(node, v)
            stack_root(forest, v)
            if amount == 0:
                return steps
        if side:
            carry(&net, parent, v, mate, a, amount)
        else:
            carry(&net, v, parent, a, mate, amount)
        v, parent, left, steps = parent, node[parent].parent, amount, steps + 1
    held = sign * net.excess[v]
    net.excess[v] = sign * (held + left)
    if held <= 0 < held + left:
        stack_root(forest, v)
    return steps


cdef inline int64_t process(Forest* forest, int side, vertex_t root) noexcept nogil:
    """Walk the part of a tree that has its root's label, until an arc leads one label down.

    Each vertex that has no such arc, and no child left with that label, goes one label up.
    Returns the steps.
    """
    cdef Node* node = forest.node
    cdef uint8_t* label = forest.label
    cdef const uint32_t* link = forest.net.link
    cdef const uint32_t* first = forest.net.first
    cdef int own = label[root]
    cdef vertex_t child, v = root
    cdef uint32_t a, last
    cdef int64_t steps = 0
    while True:
        last = first[v + 1]
        a = node[v].current if own else last  # No arc leads below 0.
        steps += 4 + last - a
        while a < last and not leads_on(link[a], side) & (label[head_of(link[a])] == own - 1):
            a += 1
        node[v].current = a
        if a < last:
            return steps + merge(forest, side, v, a)
        child = node[v].child
        while True:
            while child != NONE and label[child] != own:
                child = node[child].next
            if child != NONE:
                break
            label[v], node[v].current = own + 1, first[v]
            forest.count[own] -= 1
            forest.count[own + 1] += 1
            if v == root:
                stack_root(forest, root)
                return steps
            v, child = node[v].parent, node[v].next
        v = child


cdef int64_t bar(Forest* forest, vertex_t root) noexcept nogil:
    """Take a tree out of play. Returns its size."""
    cdef Node* node = forest.node
    cdef vertex_t v = root
    cdef int64_t size = 0
    while True:
        forest.count[forest.label[v]] -= 1
        forest.label[v], size = BARRED, size + 1
        if node[v].child != NONE:
            v = node[v].child
            continue
        while v != root and node[v].next == NONE:
            v = node[v].parent
        if v == root:
            return size
        v = node[v].next


cdef inline int move_roots(
    Forest forest, int side, const vertex_t* root, Py_ssize_t count
) except -1 nogil:
    """Process each root in turn, with all that split off from it, from the highest label down."""
    cdef Py_ssize_t i
    cdef int64_t work = 0
    cdef vertex_t v
    for i in range(count):
        forest.top = 0
        stack_root(&forest, root[i])
        while forest.top >= 0:
            v = forest.stack[forest.top]
            if v == NONE:
                forest.top -= 1
                continue
            forest.stack[forest.top] = forest.node[v].waiting
            if forest.top and not forest.count[forest.top - 1]:
                tick(&work, bar(&forest, v))
            else:
                tick(&work, process(&forest, side, v))
    return 0


def advance(ResidualNetwork network):
    """Move the fewer of the excesses and the deficits, until they pass the HIGHEST label."""
    cdef Layout net = network.layout
    cdef list memory = []
    # The node before the first takes the writes to NONE, which saves a branch.
    cdef Node* node = <Node*>allocate(memory, (net.n + 1) * sizeof(Node)) + 1
    cdef uint8_t* label = <uint8_t*>allocate(memory, net.n)
    cdef vertex_t* stack = <vertex_t*>allocate(memory, BARRED * sizeof(vertex_t))
    cdef int32_t* count = <int32_t*>allocate(memory, (BARRED + 1) * sizeof(int32_t))
    cdef Forest forest = Forest(net, node, label, stack, count, 0)
    cdef int side = SOURCE if network.n_roots[SOURCE] <= network.n_roots[SINK] else SINK
    cdef Py_ssize_t v, n_roots = network.n_roots[side]
    with nogil:
        memset(stack, NONE, BARRED * sizeof(vertex_t))
        memset(count, 0, (BARRED + 1) * sizeof(int32_t))
        for v in range(net.n):
            node[v].parent, node[v].child, node[v].current = NONE, NONE, net.first[v]
            label[v] = sign_of(side) * net.excess[v] > 0 if net.terminal[v] == FREE else BARRED
            count[label[v]] += 1
        if side == SOURCE:
            move_roots(forest, SOURCE, network.roots[SOURCE], n_roots)
        else:
            move_roots(forest, SINK, network.roots[SINK], n_roots)
        network.list_roots()
