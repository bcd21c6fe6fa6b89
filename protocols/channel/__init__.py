"""The three channels: plain, Noise NN and Noise KK."""
