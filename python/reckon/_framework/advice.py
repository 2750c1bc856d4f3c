"""What to use in place of a name of TensorFlow's that Reckon lacks, where spelling would not lead there.

A key is a path without "tf." and "compat.v1.", which stands for all that is under it too, or "Class.member".
"""

_GRAPH_FILES = "Reckon reads no GraphDef. Build the model in code, and restore its checkpoint with tf.train.Saver."
_STORED_DATASETS = "Write the elements with tf.io.TFRecordWriter, or keep them in memory with cache()."
_RESAMPLING = "Filter a dataset for each class, and mix them with sample_from_datasets."
_PICTURES = "Reckon reads PNG and JPEG files. Convert the images to one of those."
_UNINITIALIZED = "Run the variable, and catch tf.errors.FailedPreconditionError."
_QUEUES = "Of the queues, there are only the producers and batches of tf.train. Use tf.data."

_DECOMPOSITIONS = (
    "Reckon has tf.linalg.inv, solve and det. For anything else, call np.linalg through tf.numpy_function."
)
_COMPLEX = "There are no complex numbers. Keep the two parts in tensors of floats."
_SPECIAL = "Call scipy.special through tf.numpy_function."
_NUMPY_DRAWS = "Draw with np.random through tf.numpy_function."
_CLUSTERS = "For a cluster, use tf.estimator.train_and_evaluate with TF_CONFIG."
_TPUS = "Reckon has no TPU back end. A TPUEstimator runs on the CPU or a GPU with use_tpu=False."
_TREES = "TensorFlow dropped it too. Use a DNNLinearCombined model, or a library such as XGBoost."
_EXPORTS = "Use Estimator.export_saved_model, or for a Session tf.compat.v1.saved_model.simple_save."
_DOWNLOADS = "Reckon holds and downloads no data. Read a file of your own."
_COLUMNS = "Use a feature column, in a DenseFeatures layer."
_VOLUMES = "Enlarge the volume with tf.repeat, and convolve that."

ADVICE = {
    **dict.fromkeys(["cholesky", "eig", "qr", "self_adjoint_eig", "svd"], _DECOMPOSITIONS),
    **{
        f"linalg.{name}": _DECOMPOSITIONS
        for name in ("cholesky", "eig", "eigh", "logdet", "lstsq", "pinv", "qr", "svd")
    },
    **dict.fromkeys(["complex", "real", "imag", "math.real", "math.imag", "math.angle", "math.conj"], _COMPLEX),
    **dict.fromkeys(
        ["signal", "spectral", "fft"], "Call np.fft through tf.numpy_function, or transform the data first."
    ),
    **{f"math.{name}": _SPECIAL for name in ("bessel_i0", "betainc", "igamma", "igammac", "polygamma", "zeta")},
    **dict.fromkeys(["random.poisson", "random_poisson", "random.stateless_binomial"], _NUMPY_DRAWS),
    "random.Generator": "Call tf.random.set_seed once, or use the tf.random.stateless_ ops.",
    "bitcast": "To read bytes as numbers, use tf.io.decode_raw.",
    "add_check_numerics_ops": "Put tf.debugging.check_numerics around the tensors to check.",
    "debugging.enable_check_numerics": "Put tf.debugging.check_numerics around the tensors to check.",
    "debugging.assert_shapes": "Use tf.ensure_shape, or tf.debugging.assert_equal on tf.shape.",
    "debugging.set_log_device_placement": "Set log_device_placement in a ConfigProto.",
    "GraphDef": _GRAPH_FILES,
    "import_graph_def": _GRAPH_FILES,
    "graph_util": _GRAPH_FILES,
    "train.import_meta_graph": _GRAPH_FILES,
    "Estimator.fit": "Use train.",
    "GraphOptions.rewrite_options": "Leave it out: the graph's passes change no result, and have no switches.",
    "Graph.as_graph_def": "To write a graph that TensorFlow can load, export a SavedModel.",
    "Session.graph_def": "To write a graph that TensorFlow can load, export a SavedModel.",
    "FIFOQueue": _QUEUES,
    "RandomShuffleQueue": _QUEUES,
    "queue": _QUEUES,
    "train.batch_join": "Use tf.train.batch, with one reader.",
    "train.shuffle_batch_join": "Use tf.train.shuffle_batch, with one reader.",
    "train.QueueRunner": _QUEUES,
    "Queue.enqueue": _QUEUES,
    "contrib.factorization": "Use scikit-learn's KMeans or NMF.",
    "contrib.learn.KMeansClustering": "Use scikit-learn's KMeans.",
    "contrib.learn.SVM": "Use a LinearEstimator, with a head whose loss_fn is the hinge loss.",
    "contrib.linear_optimizer": 'Use the optimizer "Ftrl".',
    "contrib.timeseries": "Write a model_fn, and cut the series with Dataset.window.",
    "contrib.tensor_forest": _TREES,
    "contrib.boosted_trees": _TREES,
    "Dataset.save": _STORED_DATASETS,
    "Dataset.load": _STORED_DATASETS,
    "Dataset.snapshot": _STORED_DATASETS,
    "data.experimental.save": _STORED_DATASETS,
    "data.experimental.load": _STORED_DATASETS,
    "data.experimental.snapshot": _STORED_DATASETS,
    "data.experimental.TFRecordWriter": _STORED_DATASETS,
    "Dataset.rejection_resample": _RESAMPLING,
    "data.experimental.rejection_resample": _RESAMPLING,
    "Dataset.sparse_batch": "Use ragged_batch, and to_sparse() in a map.",
    "data.experimental.dense_to_sparse_batch": "Use ragged_batch, and to_sparse() in a map.",
    "data.experimental.SqlDataset": "Read the rows with sqlite3 or pandas, and use from_generator.",
    "data.experimental.assert_cardinality": "Leave it out: an Estimator does not need a dataset's length.",
    "data.experimental.CheckpointInputPipelineHook": "Leave it out: each checkpoint holds the input's position.",
    "Iterator.get_next_as_optional": "Use get_next, and catch tf.errors.OutOfRangeError.",
    "lookup.experimental": "A table never changes. Use tf.lookup.StaticHashTable, or hash the keys into a variable.",
    "contrib.lookup.MutableHashTable": "A table never changes. Use HashTable, or hash the keys into a variable.",
    "strings.to_hash_bucket_strong": "Use tf.strings.to_hash_bucket_fast, whose buckets differ.",
    "string_to_hash_bucket_strong": "Use tf.string_to_hash_bucket_fast, whose buckets differ.",
    "strings.unicode_transcode": "Convert the text to UTF-8 before it is read.",
    "io.decode_gif": _PICTURES,
    "io.decode_bmp": _PICTURES,
    "image.decode_gif": _PICTURES,
    "image.decode_bmp": _PICTURES,
    "image.draw_bounding_boxes": "Draw the boxes on the results, as with matplotlib.",
    "io.decode_json_example": "Read the JSON in Python, and write tf.train.Example records.",
    "io.decode_compressed": "Compress whole files, and give their dataset a compression_type.",
    "io.serialize_sparse": "A dataset takes a SparseTensor as it is.",
    "io.write_graph": _GRAPH_FILES,
    "RaggedTensor.with_row_splits_dtype": "Row splits are always int64.",
    "train.Server": _CLUSTERS,
    "train.SyncReplicasOptimizer": "Give the RunConfig a tf.distribute.MultiWorkerMirroredStrategy.",
    "train.WorkerSessionCreator": _CLUSTERS,
    "config.experimental.set_virtual_device_configuration": "To limit a GPU's memory, use tf.compat.v1.GPUOptions.",
    "config.set_logical_device_configuration": "To limit a GPU's memory, use tf.compat.v1.GPUOptions.",
    "test.TestCase": "Use unittest or pytest, with numpy.testing.",
    "distribute.Server": _CLUSTERS,
    "distribute.TPUStrategy": _TPUS,
    "distribute.experimental.TPUStrategy": _TPUS,
    "tpu": _TPUS,
    "contrib.tpu": _TPUS,
    "estimator.BoostedTreesClassifier": _TREES,
    "estimator.BoostedTreesRegressor": _TREES,
    "estimator.experimental.KMeans": "Use scikit-learn's KMeans.",
    "estimator.experimental.LinearSDCA": 'Use the optimizer "Ftrl".',
    "estimator.experimental.build_raw_supervised_input_receiver_fn": "Only prediction is exported.",
    "estimator.export.EvalOutput": "Only prediction is exported.",
    "saved_model.Builder": _EXPORTS,
    "saved_model.builder": _EXPORTS,
    "saved_model.save": _EXPORTS,
    "saved_model.signature_def_utils": _EXPORTS,
    "saved_model.utils": _EXPORTS,
    "LoadedModel.variables": 'Read them with tf.train.load_checkpoint(export_dir + "/variables/variables").',
    "Experiment.continuous_eval": "Use train_and_evaluate, or call evaluate for each of tf.train.checkpoints_iterator.",
    "contrib.learn.datasets": "Reckon has no data. Read a file of your own, as with base.load_csv_with_header.",
    "train.AdagradDAOptimizer": "Use FtrlOptimizer, which is dual averaging too.",
    "train.noisy_linear_cosine_decay": "Use linear_cosine_decay.",
    "train.update_checkpoint_state": "A Saver keeps the folder's list of checkpoints itself.",
    "train.export_meta_graph": "To write a graph that TensorFlow can load, export a SavedModel.",
    "train.write_graph": "To write a graph that TensorFlow can load, export a SavedModel.",
    "Saver.export_meta_graph": "To write a graph that TensorFlow can load, export a SavedModel.",
    "keras.optimizers.Lion": "Use Adam, or derive the rule from tf.keras.optimizers.Optimizer.",
    "keras.optimizers.Adafactor": "Use Adam, or derive the rule from tf.keras.optimizers.Optimizer.",
    "keras.metrics.F1Score": "Compute it from Precision and Recall.",
    "contrib.opt.NadamOptimizer": "Use tf.keras.optimizers.Nadam.",
    "summary.audio": "Write the samples to a file of your own.",
    "summary.tensor_summary": "Use tf.summary.histogram or tf.summary.text.",
    "keras.datasets": _DOWNLOADS,
    "keras.utils.get_file": _DOWNLOADS,
    "keras.applications": "Build the network from tf.keras.layers, and load its weights from a checkpoint.",
    "keras.callbacks": "Train with tf.keras.estimator.model_to_estimator, and give it hooks.",
    "keras.models.load_model": "Build the model in code, and call load_weights with a checkpoint.",
    "keras.models.clone_model": "Build the model again in code.",
    "keras.utils.plot_model": "Use the model's summary().",
    "keras.preprocessing.image": "Use tf.data and tf.image.",
    "keras.layers.TextVectorization": "Use tf.strings.split and a table from tf.lookup.",
    "keras.layers.StringLookup": _COLUMNS,
    "keras.layers.IntegerLookup": _COLUMNS,
    "keras.layers.CategoryEncoding": _COLUMNS,
    "keras.layers.Hashing": _COLUMNS,
    "keras.layers.Discretization": _COLUMNS,
    "keras.layers.CuDNNGRU": "Use GRU.",
    "keras.layers.CuDNNLSTM": "Use LSTM.",
    "keras.mixed_precision": "There is no float16. Leave it out.",
    "Layer.add_metric": "Give the metric to compile(), or to an EstimatorSpec.",
    "Model.save": "Use save_weights, or export_saved_model of tf.keras.estimator.model_to_estimator(model).",
    "Model.to_json": "Build the model again in code.",
    "Model.fit_generator": "Give the generator to fit.",
    **dict.fromkeys(["nn.conv3d_transpose", "layers.conv3d_transpose", "keras.layers.Conv3DTranspose"], _VOLUMES),
    "nn.raw_rnn": "Call the cell in a tf.while_loop.",
    "contrib.cudnn_rnn": "Use tf.contrib.rnn.LSTMBlockFusedCell, or tf.keras.layers.LSTM.",
    "contrib.seq2seq": "Use dynamic_decode with a BasicDecoder or a BeamSearchDecoder.",
    "contrib.legacy_seq2seq": "Use tf.contrib.seq2seq.",
    "nn.ctc_beam_search_decoder": "Use tf.nn.ctc_greedy_decoder.",
    "autograph.experimental.set_loop_options": "Write the loop with tf.while_loop, which takes shape_invariants.",
    "contrib.slim.learning": "Train with an Estimator, or with tf.train.MonitoredTrainingSession.",
    "is_variable_initialized": _UNINITIALIZED,
    "report_uninitialized_variables": _UNINITIALIZED,
    "variable_creator_scope": "Give a custom_getter to tf.compat.v1.variable_scope.",
    "make_tensor_proto": "`reckon serve` takes JSON, as TF Serving's REST API does.",
    "lite": "Export a SavedModel, and convert it with TensorFlow.",
    "raw_ops": "Use the op's ordinary function, in tf.math, tf.nn or tf itself.",
}
