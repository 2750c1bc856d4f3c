"""What only tf.compat.v1.train has of this package, apart from the optimizers and the decays."""

from reckon._training.checkpoint_files import CheckpointReader as NewCheckpointReader
from reckon._training.checkpoint_files import checkpoint_exists, get_checkpoint_mtimes, remove_checkpoint
from reckon._training.events import summary_iterator
from reckon._training.saver import Saver, SaverDef, init_from_checkpoint, warm_start
from reckon._training.steps import (
    assert_global_step,
    create_global_step,
    get_global_step,
    get_or_create_global_step,
    global_step,
)
from reckon._training.v1_optimizer import Optimizer, SyncReplicasOptimizer

__all__ = [
    "NewCheckpointReader",
    "Optimizer",
    "Saver",
    "SaverDef",
    "SyncReplicasOptimizer",
    "assert_global_step",
    "checkpoint_exists",
    "create_global_step",
    "get_checkpoint_mtimes",
    "get_global_step",
    "get_or_create_global_step",
    "global_step",
    "init_from_checkpoint",
    "remove_checkpoint",
    "summary_iterator",
    "warm_start",
]
