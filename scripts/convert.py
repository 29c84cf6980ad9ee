"""The same as `relation-tf convert`. Add --help for its absl flags."""

from relation_tf.cli import convert
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(convert)
