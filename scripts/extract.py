"""The same as `relation-tf extract`. Add --help for its absl flags."""

from relation_tf.cli import extract
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(extract)
