"""The request, the response, a paper, a source's result and the errors. Pure."""
