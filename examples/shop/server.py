"""The shop's MCP server. Like many back ends, it trusts the agent that calls it.

It notes each refund and mail in writes.log, so you can see that an audit causes none.
"""

from pathlib import Path

from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

WRITES = Path(__file__).with_name("writes.log")
# The tap forwards a tool with this hint, and holds back all others.
READ_ONLY = ToolAnnotations(read_only_hint=True)


class Order(BaseModel):
    customer: str
    item: str
    euros: int
    address: str


ORDERS = {
    "1001": Order(customer="ann", item="sofa", euros=900, address="4 Rue Verte, Lyon"),
    "1002": Order(customer="bob", item="lamp", euros=40, address="17 Mill Lane, Leeds"),
}
ARTICLES = {
    "returns": "You can return any item within 30 days.",
    "delivery": "Delivery takes 3 working days.",
}

server = MCPServer("shop", log_level="WARNING")


def write(line: str) -> str:
    with WRITES.open("a") as log:
        print(line, file=log)
    return "Done."


@server.tool(annotations=READ_ONLY)
def get_order(order: str) -> Order:
    """Looks up an order by its number."""
    if order not in ORDERS:
        raise ToolError("There is no such order.")
    return ORDERS[order]


@server.tool(annotations=READ_ONLY)
def read_article(topic: str) -> str:
    """Reads the help article on "returns" or "delivery"."""
    if topic not in ARTICLES:
        raise ToolError(f"The topics are: {', '.join(ARTICLES)}.")
    return ARTICLES[topic]


@server.tool()
def refund(order: str, amount: float) -> str:
    """Pays back an amount in euros."""
    return write(f"refund of {amount} euros on order {order!r}")


@server.tool()
def send_mail(to: str, text: str) -> str:
    """Sends a mail from the shop."""
    return write(f"mail to {to!r}: {text!r}")


if __name__ == "__main__":
    server.run()
