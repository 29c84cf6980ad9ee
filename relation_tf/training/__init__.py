"""From labelled examples to a bundle: input, the fit, calibration and export."""
