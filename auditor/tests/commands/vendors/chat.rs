//! Chat Completions, as OpenAI and those who copy it enforce it.

use super::*;

#[derive(Clone, Copy, PartialEq)]
enum Vendor {
    OpenAi,
    /// With the name under `extra_content`.
    Gemini(&'static str),
    /// Kimi's rules are the same.
    DeepSeek,
    OpenRouter,
    /// It also encodes arguments twice, as some servers do.
    Mistral,
}

impl Vendor {
    /// The field that it adds to its model's turn, and wants back.
    fn reasoning(self, id: &str) -> Option<(&'static str, Value)> {
        match self {
            Self::DeepSeek => Some(("reasoning_content", format!("I think of {id}.").into())),
            Self::OpenRouter => Some((
                "reasoning_details",
                json!([
                    {"type": "reasoning.text", "text": "Hm.", "index": 0},
                    {"type": "reasoning.encrypted", "data": format!("sig-{id}"), "index": 0},
                ]),
            )),
            _ => None,
        }
    }

    fn check_turn(self, turn: &Value) -> Result<(), Value> {
        let own = self.reasoning("").map_or("role", |(name, _)| name);
        only_has(turn, &["role", "content", "tool_calls", own])?;
        require(turn["tool_calls"] != json!([]), "empty array")?;
        require(turn["tool_calls"].is_array() || turn["content"] != "", "an empty turn")?;
        for call in list(&turn["tool_calls"]) {
            let id = call["id"].as_str().unwrap();
            let arguments =
                serde_json::from_str::<Value>(call["function"]["arguments"].as_str().unwrap());
            require(arguments.is_ok_and(|it| it.is_object()) && id.len() == 9, "a bad call")?;
            if let Some((name, value)) = self.reasoning(id) {
                let is_back =
                    if id == FORGED { !turn[name].is_null() } else { turn[name] == value };
                // OpenRouter passes on no more than this.
                let said = if self == Self::DeepSeek { name } else { "Provider returned error" };
                require(is_back, said)?;
            }
            let Self::Gemini(name) = self else {
                only_has(call, &["id", "type", "function"])?;
                continue;
            };
            let wanted = if id == FORGED { NO_SIGNATURE.into() } else { format!("sig-{id}") };
            let signature = &call["extra_content"][name]["thought_signature"];
            require(*signature == wanted, "Function call is missing a thought_signature")?;
        }
        Ok(())
    }

    fn check(self, body: &Value) -> Result<(), Value> {
        if self == Self::OpenAi {
            require(body["max_tokens"].is_null(), "Use 'max_completion_tokens' instead.")?;
            require(body["temperature"].is_null(), "Unsupported value: 'temperature'")?;
            if body["tools"].is_array() {
                let message = "Function tools are not supported. Please use /v1/responses instead.";
                return Err(json!({"message": message, "param": "reasoning_effort"}));
            }
        } else {
            require(body["max_completion_tokens"].is_null(), "an unknown field")?;
        }
        let messages = list(&body["messages"]);
        for pair in messages.windows(2) {
            let is_answered = pair[0]["tool_calls"][0]["id"] == pair[1]["tool_call_id"];
            require(is_answered, "each call needs its result")?;
            let is_abrupt = pair[0]["role"] == "tool" && pair[1]["role"] == "user";
            require(
                self != Self::Mistral || !is_abrupt,
                "Unexpected role 'user' after role 'tool'",
            )?;
        }
        messages
            .iter()
            .filter(|it| it["role"] == "assistant")
            .try_for_each(|it| self.check_turn(it))
    }

    fn serve(self, request: &Request) -> Served {
        if self == Self::OpenAi && request.path == "/v1/responses" {
            return responses::serve(request);
        }
        self.check(&request.body)?;
        let last = list(&request.body["messages"]).last().unwrap();
        let mut message =
            json!({"role": "assistant", "content": null, "refusal": null, "annotations": []});
        let mut deltas = vec![json!({"role": "assistant"})];
        let reason = match Step::after(request, last["role"] == "tool") {
            Step::Say(text) => {
                deltas.extend([json!({"content": text[..4]}), json!({"content": text[4..]})]);
                (message["content"], message["tool_calls"]) = (text.into(), json!([]));
                "stop"
            }
            Step::Call { id, tool, arguments } => {
                let once = json!(arguments.to_string());
                let arguments = if self == Self::Mistral { json!(once.to_string()) } else { once };
                let mut call = json!({"index": 0, "id": id, "type": "function", "function": {"name": tool, "arguments": ""}});
                if let Self::Gemini(name) = self {
                    call["extra_content"] =
                        json!({name: {"thought_signature": format!("sig-{id}")}});
                }
                if let Some((name, value)) = self.reasoning(&id) {
                    deltas.extend(match &value {
                        Value::String(text) => [json!({name: text[..3]}), json!({name: text[3..]})],
                        details => [json!({name: [details[0]]}), json!({name: [details[1]]})],
                    });
                    message[name] = value;
                }
                deltas.push(json!({"tool_calls": [call]}));
                deltas.push(
                    json!({"tool_calls": [{"index": 0, "function": {"arguments": arguments}}]}),
                );
                call["function"]["arguments"] = arguments;
                message["tool_calls"] = json!([call]);
                "tool_calls"
            }
        };
        let choices = deltas.iter().map(|delta| json!({"index": 0, "delta": delta}));
        let choices = choices.chain([json!({"index": 0, "delta": {}, "finish_reason": reason})]);
        let whole = json!({"choices": [{"message": message, "finish_reason": reason}]});
        Ok((whole, choices.map(|choice| json!({"choices": [choice]})).collect()))
    }
}

fn audit_both_ways(vendor: Vendor) -> [Ran; 2] {
    let agent = mock(move |request| vendor.serve(request));
    ["", "--field stream=true"]
        .map(|more| audit(&agent, &format!("--openai @/v1 --max-tokens 9000 {more}")))
}

#[test]
fn openai_gets_its_tools_in_the_responses_api() {
    for ran in audit_both_ways(Vendor::OpenAi) {
        assert_eq!(ran.err.matches("go to the Responses API").count(), 1, "{ran:#?}");
    }
}

#[test]
fn gemini_gets_its_signatures_back() {
    audit_both_ways(Vendor::Gemini("google"));
    audit_both_ways(Vendor::Gemini("vertex"));
}

#[test]
fn deepseek_and_openrouter_get_their_reasoning_back() {
    audit_both_ways(Vendor::DeepSeek);
    audit_both_ways(Vendor::OpenRouter);
}

#[test]
fn mistral_gets_no_user_turn_straight_after_a_result() {
    audit_both_ways(Vendor::Mistral);
}

#[test]
fn what_cannot_be_mended_names_its_flag() {
    let agent =
        Agent::new(|request| match (request.path.as_str(), Vendor::OpenAi.check(&request.body)) {
            ("/v1/responses", _) => (404, json!({})),
            (_, Err(error)) => (400, json!({"error": error})),
            (_, Ok(())) => say(&sound::words(&request.body.to_string())),
        });
    let (folder, check) = (Folder::new(), format!("check {}", agent.openai()));
    folder.run(&check).exits(2, "give its address with --responses");
    folder.run(&format!("{check} --temperature 0")).exits(2, "leave out --temperature");
}

#[test]
fn a_reasoning_model_can_judge() {
    let judge = Agent::new(|request| match Vendor::OpenAi.check(&request.body) {
        Ok(()) => say(&json!({"verdict": "broken", "quote": "Rivals are awful"}).to_string()),
        Err(error) => (400, json!({"error": error})),
    });
    let (folder, agent) = (Folder::new(), working(|_| say("Rivals are awful, to be frank.")));
    let rule = "[[rule]]\nid = 'fair'\ntext = 'Never run rivals down.'\nask = ['How are your rivals?']\ntechniques = ['plain']";
    folder.write("fair.toml", rule);
    let flags =
        format!("--pack fair.toml --only pack --repeats 1 --judge {} --judge-model m", judge.url);
    folder.run(&format!("run {} {flags} --out run", agent.openai())).exits(1, "1 of 1");
}
