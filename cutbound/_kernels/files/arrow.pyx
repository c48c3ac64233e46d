"""DuckDB's results as NumPy arrays, a batch at a time, through Arrow's C stream interface.

That needs no PyArrow, and makes no Python string for each cell. The structs are those of
https://arrow.apache.org/docs/format/CStreamInterface.html.
"""

import numpy as np

cimport cython
from cpython.pycapsule cimport PyCapsule_GetPointer
from libc.stdint cimport int64_t
from libc.string cimport memcpy

cdef struct Schema:
    const char* format
    const char* name
    const char* metadata
    int64_t flags
    int64_t n_children
    Schema** children
    Schema* dictionary
    void (*release)(Schema*) noexcept nogil
    void* private_data

cdef struct Batch:
    int64_t length
    int64_t null_count
    int64_t offset
    int64_t n_buffers
    int64_t n_children
    const char** buffers
    Batch** children
    Batch* dictionary
    void (*release)(Batch*) noexcept nogil
    void* private_data

cdef struct Stream:
    int (*get_schema)(Stream*, Schema*) noexcept nogil
    int (*get_next)(Stream*, Batch*) noexcept nogil
    const char* (*get_last_error)(Stream*) noexcept nogil

# A column of text ("u") is its offsets and then its bytes.
_TYPES = {b"l": np.int64, b"L": np.uint64, b"g": np.float64, b"c": np.int8, b"u": np.int32}


@cython.final
cdef class Batches:
    """Gives each batch's columns, and whether any cell is NULL, in which case its value is junk."""

    cdef object capsule  # which owns the stream
    cdef Stream* stream
    cdef list formats

    def __cinit__(self, relation):
        cdef Schema schema
        self.capsule = relation.__arrow_c_stream__()
        self.stream = <Stream*>PyCapsule_GetPointer(self.capsule, "arrow_array_stream")
        self.check(self.stream.get_schema(self.stream, &schema))
        self.formats = [<bytes>schema.children[i].format for i in range(schema.n_children)]
        schema.release(&schema)

    cdef int check(self, int status) except -1:
        if status:
            message = self.stream.get_last_error(self.stream)
            raise RuntimeError(message.decode(errors="replace") if message else status)
        return 0

    def __iter__(self):
        return self

    def __next__(self):
        cdef Batch batch
        cdef int status
        with nogil:
            status = self.stream.get_next(self.stream, &batch)
        self.check(status)
        if batch.release == NULL:
            raise StopIteration
        columns, has_nulls = [], False
        try:
            for i in range(batch.n_children):
                columns.append(copied(batch.children[i], self.formats[i]))
                has_nulls |= batch.children[i].null_count != 0
        finally:
            batch.release(&batch)
        return columns, has_nulls


cdef object copied(const Batch* column, bytes format):
    kind = np.dtype(_TYPES[format])
    cdef Py_ssize_t size = kind.itemsize, end = column.offset + column.length + (format == b"u")
    values = np.frombuffer(column.buffers[1][size * column.offset : size * end], kind)
    if format != b"u":
        return values
    cdef Py_ssize_t n_bytes = values[column.length]
    data = bytearray(n_bytes + 8)  # so that a reader may take eight bytes at a time
    if n_bytes:
        memcpy(<char*>data, column.buffers[2], n_bytes)
    return values, data
