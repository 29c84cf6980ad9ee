"""The same as `relation-tf serve`. Add --help for its absl flags."""

from relation_tf.cli import serve
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(serve)
