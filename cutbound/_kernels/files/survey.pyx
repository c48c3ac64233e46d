"""One look at the bytes of a text table, to see whether DuckDB can read it as it is."""

from libc.stdint cimport uint8_t

cdef enum:
    TAB = 9
    NEWLINE = 10
    RETURN = 13
    SPACE = 32
    QUOTE = 34
    HASH = 35
    PERCENT = 37
    APOSTROPHE = 39


def is_untidy(bytes lines, uint8_t sep, bint ends_in_return):
    """Whether some lines have quotes, padding, comments or mixed line ends.

    They start after a newline, and end with one. The loop has no branch, so that it takes many
    bytes at a time.
    """
    cdef const uint8_t* text = lines
    cdef uint8_t has_returns = ends_in_return, splits_at_spaces = sep == SPACE
    cdef uint8_t a, b, c, opens, closes, is_pad, found = 0
    cdef Py_ssize_t i, n = len(lines)
    with nogil:
        for i in range(1, n - 1):
            a, b, c = text[i - 1], text[i], text[i + 1]
            opens = (a == sep) | (a == NEWLINE)
            closes = (c == sep) | (c == NEWLINE) | (c == RETURN)
            is_pad = ((b == SPACE) | (b == TAB)) & ((b != sep) | splits_at_spaces)
            found |= (b == QUOTE) | (b == 0) | (opens & (b == APOSTROPHE))
            found |= (is_pad & (opens | closes)) | (splits_at_spaces & (b == TAB))
            found |= (a == NEWLINE) & ((b == HASH) | (b == PERCENT))
            found |= ((b == 0xC2) & (c == 0xA0)) | ((b == 0xEF) & (c == 0xBB))  # wide padding
            found |= (b == RETURN) ^ ((c == NEWLINE) & has_returns)
    return bool(found)
