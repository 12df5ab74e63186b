//! The template engine for HTML and Markdown. It escapes every value, so no template has to.

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Serde, Value};
use minijinja::{AutoEscape, Environment, HtmlEscape, UndefinedBehavior};
use mirage_core::stats::Rate;
use mirage_core::text::printable;
use serde::Serialize;
use serde_json::json;

use super::escape;

/// Renders a self-contained page, with no script. The template extends `page.html`.
pub fn html(template: &str, data: impl Serialize) -> Result<String> {
    let mut engine =
        engine(|text| HtmlEscape(&printable(&text.replace("\r\n", "\n"))).to_string())?;
    engine.add_template("page.html", include_str!("page.html"))?;
    engine.add_template("exchange.html", include_str!("exchange.html"))?;
    Ok(engine.render_str(template, Serde(data))? + "\n")
}

/// Renders Markdown. A value becomes one line, unless it goes through `fenced` or `html`.
pub fn markdown(template: &str, data: impl Serialize) -> Result<String> {
    let mut engine = engine(escape::markdown)?;
    engine.add_filter("fenced", |text: &str| Value::from_safe_string(escape::fenced(text)));
    engine.add_filter("html", |text: &str| {
        Value::from_safe_string(HtmlEscape(&mirage_core::text::excerpt(text, 200)).to_string())
    });
    Ok(engine.render_str(template, Serde(data))?)
}

fn engine(escape: fn(&str) -> String) -> Result<Environment<'static>> {
    let mut engine = Environment::new();
    engine.set_syntax(SyntaxConfig::builder().trim_blocks(true).build()?);
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_formatter(move |out, _, value| {
        let text = value.to_string();
        Ok(out.write_str(&if value.is_safe() { text } else { escape(&text) })?)
    });
    Ok(engine)
}

/// A rate as words, and as percentages for a chart.
pub fn figure(rate: &Rate) -> serde_json::Value {
    let [low, high] = rate.interval;
    let percent = |share: f64| (share * 1000.0).round() / 10.0;
    json!({
        "count": rate.count, "of": rate.of, "sentence": rate.to_string(),
        "text": rate.percent(), "interval": rate.range(),
        "share": percent(rate.rate.unwrap_or(0.0)), "low": percent(low), "width": percent(high - low),
    })
}
