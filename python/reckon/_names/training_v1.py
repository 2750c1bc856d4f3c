"""The messages of a summary."""

from reckon._training.events import Event, HistogramProto, SessionLog, Summary, SummaryMetadata

__all__ = ["Event", "HistogramProto", "SessionLog", "Summary", "SummaryMetadata"]
