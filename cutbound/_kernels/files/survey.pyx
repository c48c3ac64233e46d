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


def survey(bytes lines, uint8_t sep, bint ends_in_return, bytes header):
    """Whether the lines need tidying; and whether any has an empty cell or starts like the header.

    They start after a newline, and end with one. The loop has no branch, so that it takes many
    bytes at a time.
    """
    cdef const uint8_t* text = lines
    cdef uint8_t first = (header + b"\0\0")[0], second = (header + b"\0\0")[1]
    cdef uint8_t has_returns = ends_in_return, splits_at_spaces = sep == SPACE
    cdef uint8_t a, b, c, opens, closes, is_pad, is_untidy = 0, has_spare = 0
    cdef Py_ssize_t i, n = len(lines)
    with nogil:
        for i in range(1, n - 1):
            a, b, c = text[i - 1], text[i], text[i + 1]
            opens = (a == sep) | (a == NEWLINE)
            closes = (c == sep) | (c == NEWLINE) | (c == RETURN)
            is_pad = ((b == SPACE) | (b == TAB)) & ((b != sep) | splits_at_spaces)
            is_untidy |= (b == QUOTE) | (b == 0) | (opens & (b == APOSTROPHE))
            is_untidy |= (is_pad & (opens | closes)) | (splits_at_spaces & (b == TAB))
            is_untidy |= (a == NEWLINE) & ((b == HASH) | (b == PERCENT))
            is_untidy |= ((b == 0xC2) & (c == 0xA0)) | ((b == 0xEF) & (c == 0xBB))  # wide padding
            is_untidy |= (b == RETURN) ^ ((c == NEWLINE) & has_returns)
            has_spare |= ((b == sep) & (opens | closes)) | ((a == NEWLINE) & (b == NEWLINE))
            has_spare |= (a == NEWLINE) & (((b == first) & (c == second)) | (b == RETURN))
    return bool(is_untidy), bool(has_spare)
