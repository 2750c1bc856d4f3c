"""Restores and saves the float variables of a checkpoint with an Estimator's kind of Saver. Prints one JSON object.

usage: tf_checkpoint.py CHECKPOINT FOLDER

TensorFlow does not wait for the disk, and training stands still for all of its save.
"""

import json
import sys
import time

import tensorflow.compat.v1 as tf

TURNS = 3


def main(checkpoint: str, folder: str) -> None:
    reader = tf.train.load_checkpoint(checkpoint)
    dtypes = reader.get_variable_to_dtype_map()
    with tf.Graph().as_default(), tf.Session() as session:
        for name, shape in reader.get_variable_to_shape_map().items():
            if dtypes[name] == tf.float32:
                tf.get_variable(name, shape, use_resource=True)
        saver = tf.train.Saver(sharded=True)
        restores, saves = [], []
        for turn in range(TURNS):
            start = time.perf_counter()
            saver.restore(session, tf.train.latest_checkpoint(checkpoint))
            restored = time.perf_counter()
            saver.save(session, f"{folder}/model", turn, write_meta_graph=False)
            restores.append(restored - start)
            saves.append(time.perf_counter() - restored)
    print(json.dumps({"restore_s": min(restores), "save_s": min(saves), "pause_s": min(saves)}))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
