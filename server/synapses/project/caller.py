"""Who is asking."""

import attrs


@attrs.frozen
class Caller:
    name: str
    """The client's name. An operation that takes `agent_id` prefers that."""
    is_agent: bool = True
