"""One hypothesis a file, with their kernels, distances and solvers."""
