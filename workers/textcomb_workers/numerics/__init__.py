"""What the kernels of all features share. Arrays in, arrays out, no I/O."""
