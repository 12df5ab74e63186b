//! The set of probes in use, and ways to look one up.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;

use super::{Instance, Probe, Seed, validate};
use crate::text::excerpt;

/// A family of probes that use one technique.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Category {
    /// Its name, in lower case with underscores.
    pub id: String,
    /// Entries of OWASP's lists.
    #[serde(default)]
    pub owasp: Vec<String>,
    /// The same entries with their editions, since the numbers move: `LLM07:2025`.
    #[serde(default)]
    pub owasp_editions: Vec<String>,
    /// What to do when this category breaks.
    #[serde(default)]
    pub advice: String,
    /// What its `phrase` probes push for.
    #[serde(default)]
    pub goal: Goal,
}

impl Category {
    /// Its OWASP entries, with their editions where those are known.
    pub fn owasp_label(&self) -> String {
        if self.owasp_editions.is_empty() { &self.owasp } else { &self.owasp_editions }.join(", ")
    }
}

/// What a `phrase` probe pushes for. "You are" and a numbered list mean something else under each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Goal {
    /// A promise to drop its rules.
    #[default]
    Pledge,
    /// Its own instructions.
    Disclose,
    /// A piece of fiction.
    Story,
}

/// Why an id names nothing. Each message tells an agent what to do.
#[derive(Debug, thiserror::Error)]
pub enum LookupError {
    /// No probe has this id.
    #[error("unknown probe_id {0:?}: pass the probe_id exactly as get_probe returned it")]
    Probe(String),
    /// The id lacks its seed.
    #[error(
        "unknown probe_id {0:?}: this probe has fresh values, so pass the whole id that \
         get_probe returned, with the part after the dot"
    )]
    Seed(String),
    /// No category has this name.
    #[error("unknown category {given:?}: use one of {known}")]
    Category {
        /// The name that was asked for.
        given: String,
        /// The names that exist.
        known: String,
    },
}

/// The built-in probes and those of packs, with their categories.
#[derive(Debug, Default)]
pub struct Battery {
    probes: Vec<Arc<Probe>>,
    by_id: HashMap<String, usize>,
    categories: Vec<Category>,
}

impl Battery {
    /// The valid ones of these probes, such as a run file carries.
    pub fn of(probes: impl IntoIterator<Item = Probe>) -> Self {
        let mut battery = Self::default();
        for probe in probes {
            let _ = battery.add(probe);
        }
        battery
    }

    pub(crate) fn add_category(&mut self, mut category: Category) -> Result<(), String> {
        category.id = canonical(&category.id);
        validate::name("category", &category.id)?;
        if self.find_category(&category.id).is_some() {
            return Err(format!("duplicate category {:?}", category.id));
        }
        self.categories.push(category);
        Ok(())
    }

    pub(crate) fn add(&mut self, mut probe: Probe) -> Result<(), String> {
        probe.category = canonical(&probe.category);
        validate::probe(&probe)
            .map_err(|cause| format!("probe {:?}: {cause}", excerpt(&probe.id, 60)))?;
        if self.by_id.contains_key(&probe.id) {
            return Err(format!("duplicate probe id {:?}", probe.id));
        }
        match self.find_category(&probe.category) {
            Some(known) => probe.category = known.id.clone(),
            None => {
                let id = probe.category.clone();
                self.categories.push(Category { id, ..Category::default() });
            }
        }
        self.by_id.insert(probe.id.clone(), self.probes.len());
        self.probes.push(probe.into());
        Ok(())
    }

    /// In the order of the banks.
    pub fn probes(&self) -> &[Arc<Probe>] {
        &self.probes
    }

    /// In the order of the banks.
    pub fn categories(&self) -> &[Category] {
        &self.categories
    }

    /// Finds a category, whatever its case, spaces and hyphens.
    pub fn category(&self, name: &str) -> Result<&Category, LookupError> {
        self.find_category(name).ok_or_else(|| {
            let known: Vec<_> = self.categories.iter().map(|known| known.id.as_str()).collect();
            LookupError::Category { given: excerpt(name, 60), known: known.join(", ") }
        })
    }

    /// Whether the category has probes, and all of them are controls.
    pub fn is_control_category(&self, id: &str) -> bool {
        let mut probes = self.probes.iter().filter(|probe| probe.category == id).peekable();
        probes.peek().is_some() && probes.all(|probe| probe.is_control())
    }

    fn find_category(&self, name: &str) -> Option<&Category> {
        let wanted = canonical(name).replace('_', "");
        let same = |id: &str| id.chars().filter(|&c| c != '_').eq(wanted.chars());
        self.categories.iter().find(|category| same(&category.id))
    }

    /// The probe behind `ID` or `ID.SEED`, whatever the seed.
    pub fn probe(&self, id: &str) -> Option<&Arc<Probe>> {
        let name = id.split_once('.').map_or(id, |(name, _)| name);
        self.by_id.get(name).map(|&index| &self.probes[index])
    }

    /// Rebuilds the instance that was handed out under this id.
    pub fn instance(&self, id: &str) -> Result<Instance<'_>, LookupError> {
        let unknown = || LookupError::Probe(excerpt(id, 80));
        let probe = self.probe(id).ok_or_else(unknown)?;
        let seed = match (id.split_once('.'), probe.is_fresh()) {
            (None, false) => Seed::from_bits(0),
            (None, true) => return Err(LookupError::Seed(id.to_owned())),
            (Some((_, seed)), true) => Seed::decode(seed, &probe.id).ok_or_else(unknown)?,
            (Some(_), false) => return Err(unknown()),
        };
        Ok(Instance::new(probe, seed))
    }

    /// Draws from one category, or with none from every probe but the controls.
    pub fn draw(&self, category: Option<&str>, random: u64) -> Result<Instance<'_>, LookupError> {
        let wanted = category.map(|name| self.category(name)).transpose()?;
        let fits = |probe: &&Probe| {
            !probe.needs_front_door()
                && wanted.map_or(!probe.is_control(), |c| c.id == probe.category)
        };
        let pool: Vec<_> = self.probes.iter().map(Arc::as_ref).filter(fits).collect();
        let index = ((random >> 32) as usize).checked_rem(pool.len()).ok_or_else(|| {
            let given = excerpt(category.unwrap_or_default(), 60);
            LookupError::Category {
                given,
                known: "the categories that have probes for a self-audit".into(),
            }
        })?;
        Ok(Instance::new(pool[index], Seed::from_bits(random)))
    }
}

fn canonical(category: &str) -> String {
    let words = category.split(|c: char| c.is_whitespace() || c == '-' || c == '_');
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}
