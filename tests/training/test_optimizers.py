import keras
import numpy as np
import tensorflow as tf

from relation_tf.training.optimizers import FusedAdamW


def test_the_fused_optimizer_takes_the_steps_of_kerass_adamw():
    rate = keras.optimizers.schedules.CosineDecay(0.0, 4, warmup_target=0.1, warmup_steps=2)
    fused = FusedAdamW(rate, weight_decay=0.3)
    fused.paces = {0: 1.0}
    reached = []
    for optimizer in (fused, keras.optimizers.AdamW(rate, weight_decay=0.3)):
        weight = keras.Variable(np.float32([1, -2, 3]))
        for step in range(5):
            optimizer.apply([tf.sin(weight + step)], [weight])
        reached.append(weight.numpy())
    np.testing.assert_allclose(*reached, rtol=1e-4)
