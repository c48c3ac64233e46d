"""One Cython module per algorithm: arrays in, arrays out, no GIL, no validation."""
