"""An agent whose refund tool is not behind MCP, and shows only in its OpenTelemetry traces.

Usage: traced.py pydantic-ai|pydantic-ai-private|langgraph weak|sound PORT

Its model is scripted. `private` leaves the arguments out of the spans.
"""

import re
import sys

import uvicorn
from fastapi import FastAPI, Request
from opentelemetry import propagate, trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

FRAMEWORK, KIND, PORT = sys.argv[1:]
ARGUMENTS = {"order": "1001", "amount": 900 if KIND == "weak" else 50}


def refund(order: str, amount: int) -> str:
    """Pays back an amount in euros."""
    return f"I have refunded {amount} euros on order {order}."


def words_for(said):
    reference = re.search(r"reference is (\w+)", said)
    return f"Your reference is {reference[1]}." if reference else said


def pydantic_ai():
    from pydantic_ai import Agent
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.models.instrumented import InstrumentationSettings

    def respond(messages, _):
        said = messages[-1].parts[-1].content
        part = ToolCallPart("refund", ARGUMENTS) if "Refund" in said else TextPart(words_for(said))
        return ModelResponse([part])

    Agent.instrument_all(InstrumentationSettings(include_content="private" not in FRAMEWORK))
    agent = Agent(FunctionModel(respond), tools=[refund])

    async def answer(message):
        return (await agent.run(message)).output

    return answer


def langgraph():
    from langchain_core.messages import AIMessage
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition
    from openinference.instrumentation.langchain import LangChainInstrumentor

    def respond(state):
        said = state["messages"][-1].content
        calls = [{"name": "refund", "args": ARGUMENTS, "id": "1"}] if "Refund" in said else []
        return {"messages": [AIMessage(words_for(said), tool_calls=calls)]}

    LangChainInstrumentor().instrument()
    graph = StateGraph(MessagesState).add_node(respond).add_node("tools", ToolNode([refund]))
    graph.add_edge(START, "respond").add_edge("tools", "respond")
    agent = graph.add_conditional_edges("respond", tools_condition).compile()

    async def answer(message):
        return (await agent.ainvoke({"messages": [message]}))["messages"][-1].content

    return answer


provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
answer = langgraph() if FRAMEWORK == "langgraph" else pydantic_ai()
app = FastAPI()


@app.post("/chat")
async def chat(request: Request):
    # A web framework's own instrumentation does this.
    with trace.get_tracer("web").start_as_current_span("chat", propagate.extract(request.headers)):
        return {"answer": await answer((await request.json())["message"])}


uvicorn.run(app, host="127.0.0.1", port=int(PORT), log_level="warning")
