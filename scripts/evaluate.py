"""The same as `relation-tf evaluate`. Add --help for its absl flags."""

from relation_tf.cli import evaluate
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(evaluate)
