"""The same as `relation-tf tune`. Add --help for its absl flags."""

from relation_tf.cli import tune
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(tune)
