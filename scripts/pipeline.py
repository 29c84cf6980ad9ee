"""The same as `relation-tf pipeline`. Add --help for its absl flags."""

from relation_tf.cli import pipeline
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(pipeline)
