"""NumPy-like expressions that become an ONNX graph.

Every value is float32, which holds the games' whole numbers exactly, and a truth is 0 or 1. That
keeps to the operators and types that every runtime has. The first axis is always the batch.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray
from onnx import GraphProto, NodeProto, TensorProto, compose, helper, numpy_helper

Operand = Union["Tensor", NDArray[Any], float]

# From this opset on, ReduceMax and ReduceMin take their axes as an operand.
_AXES_AS_OPERAND = 18


class Tensor:
    """The output of one operator, whose operands are tensors or constants."""

    # Makes `array * tensor` call our `__rmul__`.
    __array_ufunc__ = None

    def __init__(self, operator: str, *operands: Operand, **attributes: Any) -> None:
        self.operator, self.operands, self.attributes = operator, operands, attributes

    def __add__(self, other: Operand) -> "Tensor":
        return _floats("Add", self, other)

    def __sub__(self, other: Operand) -> "Tensor":
        return _floats("Sub", self, other)

    def __rsub__(self, other: Operand) -> "Tensor":
        return _floats("Sub", other, self)

    def __mul__(self, other: Operand) -> "Tensor":
        return _floats("Mul", self, other)

    def __truediv__(self, other: Operand) -> "Tensor":
        return _floats("Div", self, other)

    def __rtruediv__(self, other: Operand) -> "Tensor":
        return _floats("Div", other, self)

    def __pow__(self, other: Operand) -> "Tensor":
        return _floats("Pow", self, other)

    def __mod__(self, modulus: int) -> "Tensor":
        # The half keeps an exact multiple from rounding down.
        return self - Tensor("Floor", (self + 0.5) / modulus) * modulus

    def __matmul__(self, other: Operand) -> "Tensor":
        return _floats("MatMul", self, other)

    def __rmatmul__(self, other: Operand) -> "Tensor":
        return _floats("MatMul", other, self)

    def __lt__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return _cast(_floats("Less", self, other), TensorProto.FLOAT)

    def __gt__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return _cast(_floats("Greater", self, other), TensorProto.FLOAT)

    def __le__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return ~(self > other)

    def __ge__(self, other: Operand) -> "Tensor":  # type: ignore[misc]
        return ~(self < other)

    def __invert__(self) -> "Tensor":
        return 1 - self

    def at_least(self, other: Operand) -> "Tensor":
        return _floats("Max", self, other)

    __radd__, __rmul__, __and__, __rand__, __or__ = __add__, __mul__, __mul__, __mul__, at_least

    def __getitem__(self, index: Any) -> "Tensor":
        """Slices, whole numbers and None, or `[..., None]`."""
        if index == (..., None):
            return Tensor("Unsqueeze", self, _whole(-1))
        result, axis = self, 0
        for part in index:
            if part is None:
                result = Tensor("Unsqueeze", result, _whole(axis))
            elif isinstance(part, int):
                result = Tensor("Gather", result, np.array(part, np.int64), axis=axis)
                continue
            elif part != slice(None):
                start, stop = part.start or 0, 2**31 - 1 if part.stop is None else part.stop
                result = Tensor("Slice", result, _whole(start), _whole(stop), _whole(axis))
            axis += 1
        return result

    def equals(self, other: Operand) -> "Tensor":
        return _cast(_floats("Equal", self, other), TensorProto.FLOAT)

    def between(self, low: Operand, high: Operand) -> "Tensor":
        return (self >= low) & (self <= high)

    def one_hot(self, values: NDArray[Any]) -> "Tensor":
        """A new last axis, with 1 for whichever of `values` this is."""
        return self[..., None].equals(values)

    def sum(self, axis: int = -1) -> "Tensor":
        return Tensor("ReduceSum", self, _whole(axis), keepdims=0)

    def max(self, axis: int = -1) -> "Tensor":
        return Tensor("ReduceMax", self, axes=[axis], keepdims=0)

    def min(self, axis: int = -1) -> "Tensor":
        return Tensor("ReduceMin", self, axes=[axis], keepdims=0)

    any, all = max, min

    def reshape(self, *shape: int) -> "Tensor":
        """A new shape for all but the batch axis."""
        return Tensor("Reshape", self, _whole(-1, *shape))

    def sorted(self, size: int) -> "Tensor":
        """Ascending along the last axis, which is `size` long."""
        # By counting what comes before each, because Unity's Sentis throws on TopK.
        each, other = self[..., None], Tensor("Unsqueeze", self, _whole(-2))
        places = ((other < each) | other.equals(each) & np.tri(size, k=-1)).sum()
        return (places.one_hot(np.arange(size)) * each).sum(-2)

    def clip(self, low: float, high: float) -> "Tensor":
        return _floats("Clip", self, low, high)

    def squash(self, scale: float) -> "Tensor":
        return self / (Tensor("Abs", self) + scale)

    def pick(self, indices: "Tensor", size: int) -> "Tensor":
        """`numpy.take_along_axis` on the last axis, which is `size` long."""
        return Tensor("GatherElements", self, _index(indices, size), axis=-1)

    def as_int32(self) -> "Tensor":
        return _cast(self, TensorProto.INT32)

    def as_bool(self) -> "Tensor":
        return _cast(self, TensorProto.BOOL)


def given(name: str) -> Tensor:
    """One of the graph's inputs."""
    return _cast(Tensor("Input", name=name), TensorProto.FLOAT)


def where(condition: Tensor, then: Operand, otherwise: Operand) -> Tensor:
    return Tensor("Where", condition.as_bool(), _float(then), _float(otherwise))


def look_up(table: NDArray[Any], indices: Tensor) -> Tensor:
    """`table[indices]`."""
    return Tensor("Gather", _float(table), _index(indices, len(table)))


def concatenate(parts: Sequence[Tensor], axis: int = -1) -> Tensor:
    return Tensor("Concat", *parts, axis=axis)


def stack(parts: Sequence[Tensor]) -> Tensor:
    """Along a new last axis."""
    return concatenate([part[..., None] for part in parts])


def inlined(graph: GraphProto, feeds: Mapping[str, Tensor]) -> Tensor:
    """The one output of another graph, whose inputs are fed by name."""
    operands = [feeds[port.name] for port in graph.input]
    return Tensor("Graph", *operands, graph=compose.add_prefix_graph(graph, "policy/"))


def inputs_read(tensors: Iterable[Tensor]) -> set[str]:
    """The names of the graph's inputs on which these depend."""
    seen, waiting = set(), list(tensors)
    while waiting:
        if (tensor := waiting.pop()) not in seen:
            seen.add(tensor)
            waiting += [each for each in tensor.operands if isinstance(each, Tensor)]
    return {tensor.attributes["name"] for tensor in seen if tensor.operator == "Input"}


def serialise(
    outputs: Mapping[str, Tensor], opset: int
) -> tuple[list[NodeProto], list[TensorProto]]:
    """The nodes that the outputs need, in order, and their constants."""
    nodes: list[NodeProto] = []
    constants: dict[tuple[Any, ...], TensorProto] = {}
    weights: list[TensorProto] = []
    names: dict[Tensor, str] = {}

    def name_of(operand: Operand) -> str:
        if not isinstance(operand, Tensor):
            array = np.asarray(operand)
            key = (array.dtype, array.shape, array.tobytes())
            if key not in constants:
                constants[key] = numpy_helper.from_array(array, f"c{len(constants)}")
            return str(constants[key].name)
        if operand.operator == "Input":
            return str(operand.attributes["name"])
        if operand not in names:
            inputs = [name_of(each) for each in operand.operands]
            if operand.operator == "Graph":
                names[operand] = add_graph(operand.attributes["graph"], inputs)
            else:
                names[operand] = add_node(operand.operator, inputs, **operand.attributes)
        return names[operand]

    def add_node(operator: str, inputs: list[str], **attributes: Any) -> str:
        if "axes" in attributes and opset >= _AXES_AS_OPERAND:
            inputs.append(name_of(_whole(*attributes.pop("axes"))))
        name = f"v{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def add_graph(graph: GraphProto, inputs: list[str]) -> str:
        for name, port in zip(inputs, graph.input, strict=True):
            nodes.append(helper.make_node("Identity", [name], [port.name]))
        nodes.extend(graph.node)
        weights.extend(graph.initializer)
        return str(graph.output[0].name)

    for name, output in outputs.items():
        nodes.append(helper.make_node("Identity", [name_of(output)], [name]))
    # onnxruntime 1.20 names the nodes that it fuses after ours, and refuses two alike.
    for number, node in enumerate(nodes):
        node.name = f"n{number}"
    return nodes, [*constants.values(), *weights]


def _float(operand: Operand) -> Operand:
    return operand if isinstance(operand, Tensor) else np.asarray(operand, np.float32)


def _floats(operator: str, *operands: Operand) -> Tensor:
    return Tensor(operator, *map(_float, operands))


def _whole(*numbers: int) -> NDArray[Any]:
    return np.array(numbers, np.int64)


def _cast(tensor: Tensor, element_type: int) -> Tensor:
    return Tensor("Cast", tensor, to=element_type)


def _index(indices: Tensor, size: int) -> Tensor:
    # An impossible position, or an illegal action, must not read out of bounds.
    return _cast(indices.clip(0, size - 1), TensorProto.INT64)
