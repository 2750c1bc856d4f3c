"""Tells TensorBoard which variables of a checkpoint are embeddings."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from reckon._framework.namespace import namespace

__all__ = ["ProjectorConfig", "visualize_embeddings"]


@dataclass(slots=True)
class SpriteMetadata:
    image_path: str = ""
    single_image_dim: list[int] = field(default_factory=list)


@dataclass(slots=True)
class EmbeddingInfo:
    tensor_name: str = ""
    tensor_path: str = ""
    metadata_path: str = ""
    sprite: SpriteMetadata = field(default_factory=SpriteMetadata)


class _Embeddings(list[EmbeddingInfo]):
    def add(self, **fields: Any) -> EmbeddingInfo:
        self.append(EmbeddingInfo(**fields))
        return self[-1]


@dataclass(slots=True)
class ProjectorConfig:
    model_checkpoint_path: str = ""
    embeddings: _Embeddings = field(default_factory=_Embeddings)


def _as_text(message: dict[str, Any]) -> str:
    """In the text format of protocol buffers."""
    lines = []
    for key, value in message.items():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict):
                lines.append((inner := _as_text(item)) and f"{key} {{\n{inner}}}\n")
            elif item != "":
                lines.append(f"{key}: {json.dumps(item, ensure_ascii=False, default=int)}\n")
    return "".join(lines)


def visualize_embeddings(summary_writer: Any, config: ProjectorConfig) -> None:
    folder = summary_writer.get_logdir() if hasattr(summary_writer, "get_logdir") else summary_writer
    Path(folder, "projector_config.pbtxt").write_text(_as_text(asdict(config)), encoding="utf-8")


namespace(__name__)
