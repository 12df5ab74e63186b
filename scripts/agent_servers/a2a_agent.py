"""An agent on a2a-sdk 1.x. Its arguments are a port, and JSONRPC or HTTP+JSON."""

# Its packages are only in its own virtual environment.
# mypy: ignore-errors

import sys

import uvicorn
from a2a.helpers import new_task_from_user_message
from a2a.server.agent_execution import AgentExecutor
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.routes import create_agent_card_routes, create_jsonrpc_routes, create_rest_routes
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCard, AgentInterface, Part
from chat import answer
from starlette.applications import Starlette


class Shop(AgentExecutor):
    async def execute(self, context, event_queue):
        task = new_task_from_user_message(context.message)
        await event_queue.enqueue_event(task)
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.start_work()
        text = await answer(task.context_id, context.get_user_input())
        await updater.add_artifact([Part(text=text)])
        await updater.complete()

    async def cancel(self, context, event_queue):
        raise NotImplementedError


port, binding = sys.argv[1:]
interface = AgentInterface(
    url=f"http://127.0.0.1:{port}/shop", protocol_binding=binding, protocol_version="1.0"
)
card = AgentCard(name="shop", version="1", supported_interfaces=[interface])
handler = DefaultRequestHandler(Shop(), InMemoryTaskStore(), card)
if binding == "JSONRPC":
    routes = create_jsonrpc_routes(handler, "/shop")
else:
    routes = create_rest_routes(handler, path_prefix="/shop")
uvicorn.run(Starlette(routes=create_agent_card_routes(card) + routes), port=int(port))
