"""The same as `relation-tf inspect`. Add --help for its absl flags."""

from relation_tf.cli import inspect
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(inspect)
