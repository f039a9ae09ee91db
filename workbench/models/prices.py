"""What a call costs, from the prices that genai-prices ships."""

from typing import NamedTuple

from workbench.models.settings import BUILT_IN, Server


class Tokens(NamedTuple):
    input: int
    """All of them, those read from and written to the provider's own cache included."""
    output: int
    cache_read: int = 0
    cache_write: int = 0


def cost_of(model: str, server: Server, tokens: Tokens | None) -> float | None:
    """In US dollars. None where the price or the count is unknown."""
    if server.price == (0, 0):
        return 0.0
    if tokens is None:
        return None
    if server.price:
        return (tokens.input * server.price[0] + tokens.output * server.price[1]) / 1e6
    from genai_prices import Usage, calc_price

    endpoint, _, name = model.partition(":")
    try:
        usage = Usage(
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_write,
        )
        if endpoint in BUILT_IN:
            return float(calc_price(usage, name, provider_id=endpoint).total_price)
        return float(calc_price(usage, name, provider_api_url=server.url).total_price)
    except (LookupError, ValueError):
        return None
