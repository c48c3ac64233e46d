import numpy as np

log_binomial: np.ufunc
log_count: np.ufunc
hypergeom_logcdf: np.ufunc
max_total_errors: np.ufunc
c_hat: np.ufunc
max_likely_errors: np.ufunc
