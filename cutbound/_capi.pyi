# This module exports C functions only; see _capi.pxd.
