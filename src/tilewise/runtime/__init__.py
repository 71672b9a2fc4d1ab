"""What every job needs: errors, progress, threads, compiled kernels and the user's own code."""
