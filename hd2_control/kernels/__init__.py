"""What kernels are written with: lanes, state records, elementary functions and delay lines."""
