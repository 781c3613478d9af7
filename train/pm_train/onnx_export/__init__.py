"""Writing a bot as one ONNX file, from a raw position to its legal moves.

Each game has a module or package here, named after it, whose `encode(game)` returns an
`Encoding`. Only `tracing` imports torch, so bot files export without it.
"""

from pm_train.onnx_export.encoding import encoding_of
from pm_train.onnx_export.export import export_onnx
from pm_train.onnx_export.model import build_model

__all__ = ["build_model", "encoding_of", "export_onnx"]
