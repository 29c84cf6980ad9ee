"""The same as `relation-tf compare`. Add --help for its absl flags."""

from relation_tf.cli import compare
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(compare)
