# Internal: these take valid arguments on trust. Other packages use __init__.pxd.

cdef double log_choose(double x, double y) noexcept nogil
cdef double log_labelings(double cut, double n, double k, double min_k_cut) noexcept nogil
cdef double log_tail(double seen, double n, double drawn, double total) noexcept nogil
cdef double largest_total(double seen, double n, double drawn, double log_delta) noexcept nogil
