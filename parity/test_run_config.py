"""RunConfig gives each task the place that TensorFlow's does. Our side is cases/run_config.cc."""

import json
import subprocess

import pytest
import tensorflow as tf

from twins import PROGRAM

WORKERS, SERVERS = ["w:1", "w:2"], ["p:1", "p:2"]
CLUSTERS = [
    {"chief": ["c:1"], "worker": WORKERS, "ps": SERVERS},
    {"chief": ["c:1"], "worker": WORKERS, "ps": SERVERS, "evaluator": ["e:1"]},
    {"master": ["m:1"], "worker": WORKERS, "ps": SERVERS},
    {"chief": ["c:1"], "worker": WORKERS},
    {"chief": ["c:1"]},
]
CONFIGS = [
    {},
    {"task": {"type": "worker", "index": 0}, "environment": "local"},
    {"cluster": CLUSTERS[0], "task": {"type": "evaluator", "index": 0}},
    {"cluster": CLUSTERS[0], "task": {"type": "worker", "index": "1", "trial": "7"}, "job": {}, "rpc_layer": "grpc"},
    *(
        {"cluster": cluster, "task": {"type": job, "index": len(tasks) - 1}, "environment": "cloud"}
        for cluster in CLUSTERS
        for job, tasks in cluster.items()
    ),
]


@pytest.mark.parametrize("tf_config", CONFIGS)
def test_the_accessors_are_tensorflows(tf_config, monkeypatch):
    monkeypatch.setenv("TF_CONFIG", json.dumps(tf_config))
    config = tf.estimator.RunConfig()
    number = -1 if config.global_id_in_cluster is None else config.global_id_in_cluster
    numbers = config.task_id, int(config.is_chief), config.num_ps_replicas, config.num_worker_replicas, number
    jobs = [word for job in sorted(config.cluster_spec.jobs) for word in (job, *config.cluster_spec.job_tasks(job))]

    (case,) = json.loads(subprocess.run([PROGRAM, "run_config"], capture_output=True, check=True, timeout=60).stdout)
    ((_, ours),) = case["ways"]
    assert ours["outputs"][0]["values"] == [config.task_type, config.master, *map(str, numbers), *jobs]
