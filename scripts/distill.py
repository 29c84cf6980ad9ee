"""The same as `relation-tf distill`. Add --help for its absl flags."""

from relation_tf.cli import distill
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(distill)
