"""TF-GAN, on the library's GANEstimator."""
