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
_KEYWORDS_LEFT_OUT_OF_PLAIN_FIELDS = ("anyOf", "title", "examples", "format", "exclusiveMinimum")


def request_schema() -> Schema:
    """Return the JSON Schema of a request, with the names of the sources that exist."""
    schema = ScanRequest.model_json_schema()
    list_of_sources = schema["properties"]["sources"]["anyOf"][0]  # the other choice is null
    list_of_sources["items"]["enum"] = [*SOURCES, "all"]
    return schema


def response_schema() -> Schema:
    """Return the JSON Schema of a response: the papers, an error, or a pointer to S3."""
    return {"title": "Response", "type": "object", **_RESPONSE.json_schema()}


def outline_of_response() -> Schema:
    """Return a short JSON Schema of any response, for a model to read: its keys and their types."""
    types = {}
    for shape in (Found, Failed, Spilled):
        schema = TypeAdapter(shape).json_schema()
        for name, field in schema["properties"].items():
            kind = "object" if "$ref" in field else field.get("type")
            types[name] = {"type": kind} if kind else {}  # One that may be null has no one type.
    del types["for_merge"]
    return {"type": "object", "properties": types, "required": ["status", "retryable"]}


def openapi() -> Schema:
    """Return the OpenAPI document of the HTTP API."""
    schemas = _RESPONSE.json_schema(ref_template=_COMPONENT)["$defs"]
    schemas["Request"] = request_schema()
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
    signature = {
        "type": "apiKey",
        "in": "header",
        "name": "Authorization",
        "x-amazon-apigateway-authtype": "awsSigv4",
    }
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
            "securitySchemes": {"sigv4": signature},
        },
    }


def _json(*models: str) -> Schema:
    """Describe a JSON body that is any one of the named models."""
    references = [{"$ref": _COMPONENT.format(model=model)} for model in models]
    if len(references) == 1:
        return {"application/json": {"schema": references[0]}}
    return {"application/json": {"schema": {"anyOf": references}}}


def plain_request_fields() -> Schema:
    """Return the schema of each field of a request, by name, without null as a choice.

    They are for a URL or a strict client. Neither has a null, and leaves such a field out instead.
    """
    properties = request_schema()["properties"]
    return {name: _plain_field(schema) for name, schema in properties.items()}


def _plain_field(schema: Schema) -> Schema:
    """Return a field's schema without null as a choice or a default, and with fewer keywords."""
    merged = dict(schema)
    if "anyOf" in schema:
        # The other choice is null, or else a list of synonyms, which may be sent as a string.
        merged.update(schema["anyOf"][0])
    merged["description"] = merged["description"].replace("null for", "Leave out for")
    plain = {}
    for keyword, value in merged.items():
        if keyword not in _KEYWORDS_LEFT_OUT_OF_PLAIN_FIELDS and value is not None:
            plain[keyword] = value
    return plain


def _parameters() -> list[Schema]:
    """Describe a request's fields as the parameters of a query string."""
    # A URL has no null, so it asks for all of arXiv by leaving the categories out.
    required = set(request_schema()["required"]) - {"arxiv_categories"}
    parameters = []
    for name, schema in plain_request_fields().items():
        parameter = {"name": name, "in": "query", "required": name in required, "schema": schema}
        parameters.append(parameter)
    return parameters
