"""The endless highway and its generator."""
