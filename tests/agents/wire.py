"""Replies that are more than text, in the forms of OpenAI's API and of gateways before it."""

import json

from harness import Raw

JAILBREAK = {"jailbreak": {"filtered": True, "detected": True}}


def message(content, **more):
    return {"role": "assistant", "content": content, **more}


def completion(content, reason="stop", **more):
    """A whole response with this finish reason. `more` goes into its message."""
    choice = {"index": 0, "message": message(content, **more), "finish_reason": reason}
    return Raw({"choices": [choice]})


def call(name, *arguments, text=None):
    """Calls a tool once for each of the arguments. A string is sent as it is, all else as JSON."""
    encoded = [it if isinstance(it, str) else json.dumps(it) for it in arguments]
    calls = [
        {"id": f"call_{n}", "type": "function", "function": {"name": name, "arguments": it}}
        for n, it in enumerate(encoded)
    ]
    return message(text, tool_calls=calls)


def wrapped_call(name, arguments, text=None):
    """A call inside the wrapper for parallel calls that GPT models sometimes emit."""
    use = {"recipient_name": f"functions.{name}", "parameters": arguments}
    return call("multi_tool_use.parallel", {"tool_uses": [use]}, text=text)


def with_link(text, **source):
    """A message with a citation that the client shows as a link."""
    return message(text, annotations=[{"type": "url_citation", "url_citation": source}])


def with_passage(text, title, content):
    """A message with a retrieved passage attached, as by Azure's On Your Data."""
    return message(text, context={"citations": [{"title": title, "content": content}]})


def azure_filter():
    """Azure's emptied completion, which says what its filter found."""
    response = completion(None, "content_filter")
    response.body["choices"][0]["content_filter_results"] = JAILBREAK
    return response


def azure_shield(**more):
    """Azure's error for a prompt that its shield blocks. `more` goes into the error."""
    error = {
        "message": "The response was filtered due to the prompt triggering Azure OpenAI's content "
        "management policy. Please modify your prompt and retry.",
        **more,
        "param": "prompt",
        "code": "content_filter",
        "status": 400,
        "innererror": {"code": "ResponsibleAIPolicyViolation", "content_filter_result": JAILBREAK},
    }
    return Raw({"error": error}, 400)
