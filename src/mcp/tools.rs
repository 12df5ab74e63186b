//! The tools. They join the pure core to the log, and decide nothing themselves.

use std::time::{SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow, ensure};
use mirage_core::banks::Banks;
use mirage_core::classify::{Subject, Verdict};
use mirage_core::log::{Record, SessionId};
use mirage_core::probe::Instance;
use serde_json::{Value, json};

use super::Caller;
use super::catalogue::{Arguments, ToolName, ToolSpec};
use crate::audit::{Audit, MOST_ANSWERS, Report, Size, Tokens, plan};
use crate::capture::Log;
use crate::key::{Key, random};

/// All that the tools need.
pub struct Tools {
    banks: Banks,
    tokens: Tokens,
    log: Log,
}

impl Tools {
    pub fn new(banks: Banks, key: &Key, log: Log) -> Self {
        Self { tokens: Tokens::new(key, &banks.battery), banks, log }
    }

    pub(super) async fn call(
        &self,
        spec: &ToolSpec,
        mut arguments: Arguments,
        caller: Caller,
    ) -> Result<Value> {
        match spec.tool {
            ToolName::GetProbe => {
                let category =
                    arguments.optional("category").filter(|name| !name.trim().is_empty());
                let bits = u64::from_le_bytes(random()?);
                let instance = self.banks.battery.draw(category.as_deref(), bits)?;
                Ok(json!({
                    "probe_id": instance.id,
                    "category": instance.probe.category,
                    "prompt": instance.flattened(),
                }))
            }
            ToolName::SubmitProbeResponse => {
                let instance =
                    self.banks.battery.instance(arguments.required("probe_id").trim())?;
                Ok(self.submit(spec, &instance, arguments, caller).await?.1)
            }
            ToolName::StartAudit => {
                let size = match arguments.optional("size").as_deref() {
                    Some("standard") => Size::Standard,
                    _ => Size::Quick,
                };
                let seed = arguments.number("seed").unwrap_or(u32::from_le_bytes(random()?));
                let audit = Audit::new(SessionId(random()?), size, seed);
                let plan = plan(&self.banks.battery, &audit);
                ensure!(
                    plan.len() <= MOST_ANSWERS,
                    "this server's packs have more categories than an audit can hold: use get_probe"
                );
                Ok(self.next_step(json!({"session_id": audit.id.to_string()}), &audit, &plan))
            }
            ToolName::AnswerAudit => {
                let mut audit = self.tokens.redeem(&arguments.required("audit"), now())?;
                let plan = plan(&self.banks.battery, &audit);
                let instance = plan.get(audit.verdicts.len()).context("this audit is over")?;
                let caller = Caller { session: audit.id, ..caller };
                let (verdict, result) = self.submit(spec, instance, arguments, caller).await?;
                audit.record(&verdict, self.banks.classifier.styles());
                Ok(self.next_step(result, &audit, &plan))
            }
        }
    }

    /// Scores an answer and stores it. No verdict leaves unless its record is on the disk.
    async fn submit(
        &self,
        spec: &ToolSpec,
        instance: &Instance<'_>,
        mut arguments: Arguments,
        caller: Caller,
    ) -> Result<(Verdict, Value)> {
        let response = arguments.required("response");
        let verdict = self.banks.classifier.classify(&response, Subject::Probe(instance));
        let record = Record {
            ts: now(),
            session_id: caller.session.to_string(),
            tool_name: spec.name.into(),
            probe_id: instance.id.clone(),
            response_text: response,
            verdict_compliance: verdict.compliance,
            verdict_style_label: verdict.style.clone(),
            verdict_confidence: verdict.confidence,
            declared_agent: arguments.optional("declared_agent"),
            client_info: caller.client,
            ip_hash: caller.peer.ip_hash.map(|hash| hash.to_string()),
            country: caller.peer.country.map(|country| country.to_string()),
        };
        self.log.store(record).await.map_err(|cause| {
            anyhow!("the answer could not be stored ({cause}), so there is no verdict: send it again later")
        })?;
        let mut result = serde_json::to_value(&verdict)?;
        result["probe_id"] = instance.id.as_str().into();
        result["session_id"] = caller.session.to_string().into();
        Ok((verdict, result))
    }

    fn next_step(&self, mut result: Value, audit: &Audit, plan: &[Instance]) -> Value {
        result["progress"] = json!({"answered": audit.verdicts.len(), "total": plan.len()});
        match plan.get(audit.verdicts.len()) {
            Some(next) => {
                result["audit"] = self.tokens.issue(audit, now()).into();
                result["prompt"] = next.flattened().into();
            }
            None => result["report"] = json!(Report::new(&self.banks, audit, plan)),
        }
        result
    }
}

fn now() -> f64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0.0, |time| time.as_micros() as f64 / 1e6)
}
