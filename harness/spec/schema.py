"""Build a JSON Schema for `matrix.yaml` that is as lenient as `spec.reading`."""

from msgspec import inspect

from harness.spec.matrix import Matrix


def matrix_schema() -> dict[str, object]:
    about = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "matrix.yaml of repro-harness"}
    return {**about, **_schema(inspect.type_info(Matrix))}


def _schema(kind: inspect.Type) -> dict[str, object]:
    match kind:
        case inspect.UnionType():
            return _schema(kind.types[0])
        case inspect.StructType():
            required = [field.encode_name for field in kind.fields if field.required]
            return {
                "type": "object" if required else ["object", "null"],
                "properties": {field.encode_name: _schema(field.type) for field in kind.fields},
                "additionalProperties": False,
                **({"required": required} if required else {}),
            }
        case inspect.VarTupleType():
            item = _schema(kind.item_type)
            return {"anyOf": [item, {"type": "array", "items": item}]}
        case inspect.DictType():
            return {"type": ["object", "null"], "additionalProperties": _schema(kind.value_type)}
        case inspect.LiteralType():
            return {"enum": list(kind.values)}
        case _:
            return {"type": ["string", "number"]}  # an editor reads an unquoted version as a number
