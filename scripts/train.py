"""The same as `relation-tf train`. Add --help for its absl flags."""

from relation_tf.cli import train
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(train)
