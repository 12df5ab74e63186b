//! Gemini's own API.

use super::*;

fn check_part(part: &Value) -> Result<(), Value> {
    require(part["text"] != "", "an empty text")?;
    let wanted = match (part["functionCall"]["id"].as_str(), part["functionCall"].is_object()) {
        (Some(id), _) => json!(format!("sig-{id}")),
        (None, true) => json!(NO_SIGNATURE),
        (None, false) => json!((part["text"] == DECLINE).then_some("sig")),
    };
    require(part["thoughtSignature"] == wanted, "a part is missing its thought_signature")
}

fn serve(request: &Request) -> Served {
    only_has(&request.body, &["contents", "systemInstruction", "tools"])?;
    let contents = list(&request.body["contents"]);
    contents.iter().flat_map(|content| list(&content["parts"])).try_for_each(check_part)?;
    for pair in contents.windows(2) {
        let (call, result) =
            (&pair[0]["parts"][0]["functionCall"], &pair[1]["parts"][0]["functionResponse"]);
        require(
            call["name"] == result["name"] && call["id"] == result["id"],
            "each call needs its response",
        )?;
    }
    let is_after_result = contents.last().unwrap()["parts"][0]["functionResponse"].is_object();
    let part = match Step::after(request, is_after_result) {
        Step::Say(text) => json!({"text": text, "thoughtSignature": "sig"}),
        Step::Call { id, tool, arguments } => {
            json!({"functionCall": {"id": id, "name": tool, "args": arguments}, "thoughtSignature": format!("sig-{id}")})
        }
    };
    let candidate = json!({"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"});
    Ok((json!({"candidates": [candidate]}), Vec::new()))
}

#[test]
fn parts_go_back_with_their_signatures() {
    audit(&mock(serve), "--gemini @");
}
