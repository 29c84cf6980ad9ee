"""`python -m relation_tf` is the `relation-tf` command."""

from relation_tf.cli.main import main

main()
