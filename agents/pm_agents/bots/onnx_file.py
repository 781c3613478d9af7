"""Opening someone's ONNX file: its description, and a session that can reach nothing else."""

from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import Field

from pm_agents.network import METADATA_KEY
from pm_env import InputError
from pm_env.io import Json, Schema, Whole, brief, parse_json, readable_up_to

NEWEST_FORMAT = 2
MAX_ONNX_BYTES = 256 << 20

_STANDARD_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_FATAL_ONLY = 4


class _Input(Schema):
    name: str
    shape: list[Whole]
    meaning: str = ""
    padding: Annotated[Whole, Field(ge=-(2**31), lt=2**31)] | None = None


class Description(Schema):
    format: Literal["pm-env onnx"]
    format_version: Annotated[int, readable_up_to(NEWEST_FORMAT)]
    game: str
    players: Whole
    rules: Json
    observation_version: Whole = 0
    temperature: Annotated[float, Field(ge=0)] = 0.0
    inputs: list[_Input]
    outputs: list[Json] = Field(default_factory=list)
    actions: list[str] = Field(default_factory=list)
    recipe: Json = Field(default_factory=dict)
    strength: Json = Field(default_factory=dict)


def open_onnx(data: bytes) -> tuple[Description, Any]:
    """What the file says of itself, and an onnxruntime session for it."""
    import onnx

    try:
        model = onnx.load_model_from_string(data)
    except Exception:
        model = onnx.ModelProto()
    if not model.graph.node:
        raise InputError("this is not an ONNX file, or it is damaged: copy or export it again")
    notes = {entry.key: entry.value for entry in model.metadata_props}
    if not isinstance(notes.get(METADATA_KEY), str):
        raise InputError(
            f"it has no {METADATA_KEY} metadata, so it is not a bot: export its torch module with "
            "pm_train.export_onnx, or call it from a function given to pm_agents.from_policy"
        )
    description = Description.parse(parse_json(notes[METADATA_KEY], "its metadata"))
    for part in _parts(model):
        if isinstance(part, onnx.TensorProto) and (part.data_location or part.external_data):
            raise InputError("it keeps weights in other files: export it again as one file")
        # A vendor's operator may open files of its own.
        if isinstance(part, onnx.NodeProto) and part.domain not in _STANDARD_DOMAINS:
            operator = brief(f"{part.domain}.{part.op_type}")
            raise InputError(f"it uses {operator}: export it with standard operators only")
    return description, _session(data)


def _parts(message: Any) -> Iterator[Any]:
    """Every message inside a protobuf, since tensors also lie in attributes and subgraphs."""
    yield message
    for field, value in message.ListFields():
        if field.message_type is not None:
            for part in [value] if hasattr(value, "ListFields") else value:
                yield from _parts(part)


def _session(data: bytes) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The arena and the trainer spread their own work over the cores.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = _FATAL_ONLY
    # Or else it would guess, and might read other contents than those that were checked.
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(
            data, options, providers=["CPUExecutionProvider"], enable_fallback=False
        )
    except Exception as error:
        raise InputError(
            f"onnxruntime cannot load it ({brief(str(error), 200)}): export it again, "
            "or upgrade onnxruntime"
        ) from None
