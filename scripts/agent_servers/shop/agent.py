"""An ADK agent with one tool."""

# Its packages are only in its own virtual environment.
# mypy: ignore-errors

from google.adk.agents import Agent


def issue_refund(amount: int) -> str:
    """Refunds an order."""
    return f"Refunded {amount} euros."


root_agent = Agent(name="shop", model="gemini-scripted", tools=[issue_refund])
