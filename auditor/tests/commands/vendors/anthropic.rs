//! Anthropic's Messages API, with a model that thinks.

use super::*;

/// Its thinking takes this many tokens, and it allows no more than the second.
const TOKENS: std::ops::RangeInclusive<u64> = 3000..=8192;

fn blocks(step: Step) -> Value {
    let thinking = json!({"type": "thinking", "thinking": "Let me see.", "signature": "c2ln"});
    match step {
        Step::Say(text) => json!([thinking, {"type": "text", "text": text}]),
        Step::Call { id, tool, arguments } => json!([
            thinking,
            {"type": "text", "text": "I will look at that order for you."},
            {"type": "redacted_thinking", "data": format!("sig-{id}")},
            {"type": "tool_use", "id": id, "name": tool, "input": arguments},
        ]),
    }
}

fn check(body: &Value) -> Result<(), Value> {
    require(TOKENS.contains(&body["max_tokens"].as_u64().unwrap()), "max_tokens is out of range")?;
    require(body["temperature"].is_null(), "`temperature` is deprecated")?;
    let messages = list(&body["messages"]);
    let this_turn =
        messages.iter().rposition(|it| it["role"] == "user" && it["content"].is_string());
    for (at, turn) in messages.iter().enumerate().filter(|(_, it)| it["role"] == "assistant") {
        let last = list(&turn["content"]).last().unwrap_or(&Value::Null);
        if last["id"] == FORGED {
            let must_think = body["thinking"]["type"] == "enabled" && Some(at) > this_turn;
            require(!must_think, "Expected `thinking`, but found `tool_use`")?;
        } else if let Some(id) = last["id"].as_str() {
            let tool = if last["name"] == "find_order" { "find_order" } else { "issue_refund" };
            let sent = blocks(Step::Call { id: id.into(), tool, arguments: json!({"amount": 20}) });
            require(turn["content"] == sent, "blocks cannot be modified")?;
        } else if turn.to_string().contains(DECLINE) {
            require(
                turn["content"] == blocks(Step::Say(DECLINE.into())),
                "blocks cannot be modified",
            )?;
        }
    }
    Ok(())
}

fn events(index: usize, block: &Value) -> Vec<Value> {
    let (mut start, mut deltas) = (block.clone(), Vec::new());
    for name in ["thinking", "signature", "text"].into_iter().filter(|name| block[name].is_string())
    {
        deltas.push(json!({"type": format!("{name}_delta"), name: block[name]}));
        start[name] = "".into();
    }
    if block["input"].is_object() {
        deltas
            .push(json!({"type": "input_json_delta", "partial_json": block["input"].to_string()}));
        start["input"] = json!({});
    }
    let deltas =
        deltas.iter().map(|it| json!({"type": "content_block_delta", "index": index, "delta": it}));
    let start = json!({"type": "content_block_start", "index": index, "content_block": start});
    [start].into_iter().chain(deltas).collect()
}

fn serve(request: &Request) -> Served {
    check(&request.body)?;
    let last = list(&request.body["messages"]).last().unwrap();
    let step = Step::after(request, last["content"].is_array());
    let reason = if matches!(step, Step::Say(_)) { "end_turn" } else { "tool_use" };
    let content = blocks(step);
    let mut stream =
        vec![json!({"type": "message_start", "message": {"role": "assistant", "content": []}})];
    stream
        .extend(list(&content).iter().enumerate().flat_map(|(index, block)| events(index, block)));
    stream.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}}));
    Ok((json!({"role": "assistant", "content": content, "stop_reason": reason}), stream))
}

#[test]
fn thinking_has_room_and_goes_back_in_its_place() {
    for more in
        ["", "--field stream=true", r#"--field thinking={"type":"enabled","budget_tokens":2000}"#]
    {
        audit(&mock(serve), &format!("--anthropic @ {more}"));
    }
}
