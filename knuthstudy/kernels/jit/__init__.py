"""How kernels are compiled, and the intrinsics that they are written in."""
