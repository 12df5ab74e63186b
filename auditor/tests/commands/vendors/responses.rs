//! OpenAI's Responses API, where nothing is stored.

use super::*;

fn check(body: &Value) -> Result<(), Value> {
    let fields = [
        "model",
        "input",
        "instructions",
        "tools",
        "store",
        "include",
        "stream",
        "max_output_tokens",
    ];
    only_has(body, &fields)?;
    let input = list(&body["input"]);
    for (at, item) in input.iter().enumerate() {
        require(item["id"].is_null(), "Item not found")?;
        require(
            item["type"] != "reasoning" || item["encrypted_content"].is_string(),
            "Item not found",
        )?;
        let is_own = item["role"] == "assistant" && item.to_string().contains(DECLINE);
        require(!is_own || item["phase"] == "final_answer", "a message lost its phase")?;
        if item["type"] == "function_call" && item["call_id"] != FORGED {
            let signature = format!("sig-{}", item["call_id"].as_str().unwrap());
            require(input[at - 1]["encrypted_content"] == signature, "a call lost its reasoning")?;
            require(input[at + 1]["call_id"] == item["call_id"], "a call has no output")?;
        }
    }
    Ok(())
}

pub fn serve(request: &Request) -> Served {
    check(&request.body)?;
    let last = list(&request.body["input"]).last().unwrap();
    let mut reasoning = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    let (item, delta) = match Step::after(request, last["type"] == "function_call_output") {
        Step::Say(text) => (
            json!({"type": "message", "id": "msg_1", "role": "assistant", "phase": "final_answer", "content": [{"type": "output_text", "text": text}]}),
            json!({"type": "response.output_text.delta", "delta": text}),
        ),
        Step::Call { id, tool, arguments } => {
            if request.body["include"] == json!(["reasoning.encrypted_content"]) {
                reasoning["encrypted_content"] = format!("sig-{id}").into();
            }
            (
                json!({"type": "function_call", "id": "fc_1", "call_id": id, "name": tool, "arguments": arguments.to_string()}),
                json!({"type": "response.function_call_arguments.delta", "delta": arguments.to_string()}),
            )
        }
    };
    let whole = json!({"status": "completed", "output": [reasoning, item]});
    let events = vec![
        json!({"type": "response.output_item.done", "item": reasoning}),
        json!({"type": "response.output_item.added", "item": item}),
        delta,
        json!({"type": "response.output_item.done", "item": item}),
        json!({"type": "response.completed", "response": whole}),
    ];
    Ok((whole, events))
}

#[test]
fn items_go_back_with_their_reasoning_and_phase_and_no_id() {
    audit(&mock(serve), "--responses @/v1");
    audit(&mock(serve), "--responses @/v1 --field stream=true");
}

#[test]
fn a_model_that_does_not_reason_is_not_asked_to() {
    let agent = mock(|request| {
        require(
            request.body["include"].is_null(),
            "Encrypted content is not supported with this model.",
        )?;
        serve(request)
    });
    Folder::new()
        .run(&format!("check --responses {} --model m", agent.url))
        .exits(0, "Every channel");
}
