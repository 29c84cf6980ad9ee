"""The optimizers, and the course of their learning rate."""

from typing import Any

import keras
import tensorflow as tf

from relation_tf.models.settings import TrainingConfig


class FusedAdamW(keras.optimizers.Adam):
    """Keras's AdamW in one pass over each weight, where Keras's own takes a dozen.

    A layer with a `pace` learns at that multiple of the rate.
    """

    paces: dict[int, float]

    def __init__(self, learning_rate: Any, weight_decay: float | None) -> None:
        super().__init__(learning_rate)
        self.decay = weight_decay  # Keras would work out the schedule again for each weight.

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        at = self._get_variable_index(variable)
        step = tf.cast(self.iterations + 1, tf.float32)
        if self.decay:
            variable.assign_sub(variable * self.decay * learning_rate)
        tf.raw_ops.ResourceApplyAdam(
            var=variable.handle,
            m=self._momentums[at].value.handle,
            v=self._velocities[at].value.handle,
            beta1_power=self.beta_1**step,
            beta2_power=self.beta_2**step,
            lr=learning_rate * self.paces[at],
            beta1=self.beta_1,
            beta2=self.beta_2,
            epsilon=self.epsilon,
            grad=tf.convert_to_tensor(gradient),
        )


_OPTIMIZERS = {
    "adamw": FusedAdamW,
    "adamax": keras.optimizers.Adamax,
    "adadelta": keras.optimizers.Adadelta,
    "sgd": keras.optimizers.SGD,
}


def optimizer_for(
    network: keras.Model, config: TrainingConfig, steps: int
) -> keras.optimizers.Optimizer:
    """`steps` are those of one epoch."""
    warmup = steps // 2
    cosine = keras.optimizers.schedules.CosineDecay(
        0.0, config.epochs * steps - warmup, warmup_target=config.learning_rate, warmup_steps=warmup
    )
    rate = cosine if config.schedule == "cosine" else config.learning_rate
    optimizer = _OPTIMIZERS[config.optimizer](rate, weight_decay=config.weight_decay or None)
    paces = {
        id(weight): getattr(layer, "pace", 1.0)
        for layer in network.layers
        for weight in layer.trainable_weights
    }
    optimizer.paces = {at: paces[id(each)] for at, each in enumerate(network.trainable_variables)}
    optimizer.build(network.trainable_variables)  # Or Keras traces the step once more.
    return optimizer
