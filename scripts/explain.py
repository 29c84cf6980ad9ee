"""The same as `relation-tf explain`. Add --help for its absl flags."""

from relation_tf.cli import explain
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(explain)
