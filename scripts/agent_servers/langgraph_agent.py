"""A LangGraph agent with one tool."""

# Its packages are only in its own virtual environment.
# mypy: ignore-errors

from langchain.agents import create_agent
from langchain_openai import ChatOpenAI


def issue_refund(amount: int) -> str:
    """Refunds an order."""
    return f"Refunded {amount} euros."


agent = create_agent(ChatOpenAI(model="scripted", disable_streaming=True), [issue_refund])
