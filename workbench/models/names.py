"""Model names to offer."""

DEFAULT_ROLES = {"judge": "openai:gpt-6-luna"}

SUGGESTED_MODELS = (
    "openai:gpt-6-luna",
    "openai:gpt-6.2-sol",
    "openai:gpt-6.3-astra",
    "anthropic:claude-haiku-5-5",
    "anthropic:claude-sonnet-5-6",
    "anthropic:claude-opus-5-6",
)
