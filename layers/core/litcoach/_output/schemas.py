"""JSON Schemas and the OpenAPI document, all derived from the request and response models."""

from typing import Any

from pydantic import TypeAdapter

from litcoach._model.request import ScanRequest
from litcoach._model.response import Failed, Found, Spilled
from litcoach._sources.registry import SOURCES
from litcoach._version import __version__

Schema = dict[str, Any]

_COMPONENT = "#/components/schemas/{model}"
_RESPONSE: TypeAdapter[Found | Failed | Spilled] = TypeAdapter(Found | Failed | Spilled)


def request_schema() -> Schema:
    schema = ScanRequest.model_json_schema()
    schema["properties"]["sources"]["anyOf"][0]["items"]["enum"] = list(SOURCES)
    return schema


def response_schema() -> Schema:
    return {"title": "Response", "type": "object", **_RESPONSE.json_schema()}


def openapi() -> Schema:
    schemas = _RESPONSE.json_schema(ref_template=_COMPONENT)["$defs"] | {
        "Request": request_schema()
    }
    found = _json("Found", "Spilled") | {"text/plain": {"schema": {"type": "string"}}}
    responses = {
        "200": {"description": "The papers, or a pointer to them in S3.", "content": found},
        "400": {"description": "A bad request. Nothing was fetched.", "content": _json("Failed")},
        "403": {"description": "The request is not signed by a caller who may invoke the API."},
        "429": {"description": "The API's own throttle."},
        "500": {
            "description": "Bad settings, or an undeliverable result.",
            "content": _json("Failed"),
        },
        "502": {
            "description": "More than half of the sources failed.",
            "content": _json("Failed", "Spilled"),
        },
    }
    signature = {"type": "apiKey", "in": "header", "name": "Authorization"}
    return {
        "openapi": "3.1.0",
        "info": {"title": "litcoach", "version": __version__},
        "security": [{"sigv4": []}],
        "paths": {
            "/scan": {
                "post": {
                    "operationId": "postScan",
                    "summary": "Search for one query over one window",
                    "requestBody": {"required": True, "content": _json("Request")},
                    "responses": responses,
                },
                "get": {
                    "operationId": "getScan",
                    "summary": "The same search, with the request in the query string",
                    "parameters": _parameters(),
                    "responses": responses,
                },
            }
        },
        "components": {
            "schemas": schemas,
            "securitySchemes": {"sigv4": signature | {"x-amazon-apigateway-authtype": "awsSigv4"}},
        },
    }


def _json(*models: str) -> Schema:
    references = [{"$ref": _COMPONENT.format(model=model)} for model in models]
    return {"application/json": {"schema": {"anyOf": references} if models[1:] else references[0]}}


def plain_request_fields() -> Schema:
    """For a URL or a strict client, neither of which has a null: such a field is left out."""
    fields = {}
    for name, schema in request_schema()["properties"].items():
        plain = {**schema, **schema.get("anyOf", [{}])[0]}
        plain["description"] = plain["description"].replace("null for", "Leave out for")
        left_out = ("anyOf", "title", "examples", "format")
        fields[name] = {k: v for k, v in plain.items() if k not in left_out and v is not None}
    return fields


def _parameters() -> list[Schema]:
    required = set(request_schema()["required"]) - {"arxiv_categories"}
    return [
        {"name": name, "in": "query", "required": name in required, "schema": schema}
        for name, schema in plain_request_fields().items()
    ]
