"""The piece featurizer in TensorFlow's core operations, so that a stock server can take text.

Each module mirrors one in `features/`, and tests hold it to the same answers.
"""
