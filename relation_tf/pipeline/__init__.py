"""TFX-lite: from annotations to a live model, in cached stages."""
