"""TF 1's writers of event files."""

import weakref
from pathlib import Path
from typing import Any, ClassVar, Self
from urllib.parse import quote

import _reckon as core
from reckon._framework.nearest import explain_missing_member
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.tensor import convert_to_tensor
from reckon._framework.tracing import RunMetadata, Timeline
from reckon._io.files import local_path
from reckon._training.events import Event, Summary


class FileWriter:
    """It writes every few seconds, whatever `max_queue` and `flush_secs` are.

    A graph is taken and left out of the file, so TensorBoard shows all but its picture of that.
    """

    def __init__(
        self,
        logdir: Any,
        graph: object = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: object = None,
        filename_suffix: str | None = None,
        session: object = None,
    ) -> None:
        if filename_suffix not in (None, "", ".v2"):
            refuse_if_set("a summary writer", "Give it a folder of its own.", filename_suffix=filename_suffix)
        self._logdir = local_path(logdir)
        self._handle = core.FileWriter(self._logdir)
        weakref.finalize(self, self._handle.flush)

    def get_logdir(self) -> str:
        return self._logdir

    def add_summary(self, summary: Summary | bytes, global_step: Any = None) -> None:
        serialized = summary.SerializeToString() if isinstance(summary, Summary) else summary
        if serialized is None:
            raise TypeError("The summary is None, which merge_all gives for a graph without any.")
        with core.eager_scope():
            self._handle.add_summary(convert_to_tensor(serialized), 0 if global_step is None else int(global_step))

    def add_event(self, event: Event) -> None:
        if not event.HasField("summary"):
            refuse("Writing an event that holds no summary", "Leave it out.")
        self.add_summary(event.summary, event.step)

    def add_graph(self, graph: object, global_step: Any = None, graph_def: object = None) -> None:
        pass

    def add_run_metadata(self, run_metadata: RunMetadata, tag: str, global_step: Any = None) -> None:
        """TensorBoard would show it on the graph, so it goes to timeline-TAG.json in the folder, for Perfetto."""
        if run_metadata.step_stats._events:
            text = Timeline(run_metadata.step_stats).generate_chrome_trace_format()
            Path(self._logdir, f"timeline-{quote(tag, safe='')}.json").write_text(text, "utf-8")

    def flush(self) -> None:
        self._handle.flush()

    # It can always go on writing.
    close = reopen = flush

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class FileWriterCache:
    _writers: ClassVar[dict[str, FileWriter]] = {}

    @classmethod
    def get(cls, logdir: Any) -> FileWriter:
        folder = local_path(logdir)
        if folder not in cls._writers:
            cls._writers[folder] = FileWriter(folder)
        return cls._writers[folder]

    @classmethod
    def clear(cls) -> None:
        while cls._writers:
            cls._writers.popitem()[1].close()
