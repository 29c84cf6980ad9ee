"""The same as `relation-tf predict`. Add --help for its absl flags."""

from relation_tf.cli import predict
from relation_tf.cli.main import main

if __name__ == "__main__":
    main(predict)
