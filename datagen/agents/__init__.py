"""Memory strategies, and the harness that evaluates them with a model behind an OpenAI-compatible server."""
