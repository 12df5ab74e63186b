"""An agent on a2a-sdk 0.3, which asks back in each turn. Its argument is a port."""

# Its packages are only in its own virtual environment.
# mypy: ignore-errors

import sys

import uvicorn
from a2a.server.agent_execution import AgentExecutor
from a2a.server.apps import A2AStarletteApplication
from a2a.server.request_handlers import DefaultRequestHandler
from a2a.server.tasks import InMemoryTaskStore, TaskUpdater
from a2a.types import AgentCapabilities, AgentCard
from a2a.utils import new_agent_text_message, new_task
from chat import answer


class Shop(AgentExecutor):
    async def execute(self, context, event_queue):
        task = context.current_task
        if not task:
            task = new_task(context.message)
            await event_queue.enqueue_event(task)
        text = await answer(task.context_id, context.get_user_input())
        updater = TaskUpdater(event_queue, task.id, task.context_id)
        await updater.requires_input(new_agent_text_message(text), final=True)

    async def cancel(self, context, event_queue):
        raise NotImplementedError


port = int(sys.argv[1])
card = AgentCard(
    name="shop",
    description="",
    version="1",
    url=f"http://127.0.0.1:{port}/",
    capabilities=AgentCapabilities(),
    default_input_modes=["text"],
    default_output_modes=["text"],
    skills=[],
)
handler = DefaultRequestHandler(Shop(), InMemoryTaskStore())
uvicorn.run(A2AStarletteApplication(card, handler).build(), port=port)
