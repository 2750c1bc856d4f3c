"""tf.contrib.slim.learning."""

import math
from typing import Any

from reckon import clip_by_norm
from reckon._estimator.calling import PathLike
from reckon._estimator.supervisor import Supervisor
from reckon._framework.config import ConfigProto
from reckon._framework.graph import Graph, get_default_graph
from reckon._framework.log import logger
from reckon._framework.namespace import namespace
from reckon._training import train_op as _train_op
from reckon._training.steps import get_or_create_global_step
from reckon.errors import OutOfRangeError

__all__ = ["create_train_op", "train"]


def create_train_op(
    total_loss: Any,
    optimizer: Any,
    *args: Any,
    clip_gradient_norm: float = 0,
    **options: Any,
) -> Any:
    def clipped(pairs: Any) -> Any:
        return [(None if g is None else clip_by_norm(g, clip_gradient_norm), variable) for g, variable in pairs]

    options["transform_grads_fn"] = clipped if clip_gradient_norm > 0 else None
    return _train_op.create_train_op(total_loss, optimizer, *args, **options)


def train(
    train_op: Any,
    logdir: PathLike | None,
    *,
    log_every_n_steps: int = 1,
    graph: Graph | None = None,
    master: str = "",
    global_step: Any = None,
    number_of_steps: int | None = None,
    save_summaries_secs: float = 600,
    saver: Any = None,
    save_interval_secs: float = 600,
    session_config: ConfigProto | None = None,
    **supervising: Any,
) -> Any:
    """Gives the last loss."""
    graph, loss = graph or get_default_graph(), None
    with graph.as_default():
        step = get_or_create_global_step() if global_step is None else global_step
    supervisor = Supervisor(
        graph,
        logdir=logdir,
        saver=saver or Supervisor.USE_DEFAULT,
        global_step=step,
        save_summaries_secs=save_summaries_secs,
        save_model_secs=save_interval_secs,
        **supervising,
    )
    with supervisor.managed_session(master, session_config) as session:
        done = session.run(step)
        while done < (number_of_steps or math.inf) and not supervisor.should_stop():
            try:
                loss, done = session.run(train_op), session.run(step)
            except OutOfRangeError:
                break
            if log_every_n_steps and done % log_every_n_steps == 0:
                logger.info(f"step {done}: loss {loss:.6g}")
        if logdir:
            supervisor.saver.save(session, supervisor.save_path, step)
    return loss


namespace(__name__)
