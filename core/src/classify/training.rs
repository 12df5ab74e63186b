//! What each fitted model can learn from a labelled answer. `mirage-audit fit` does the fitting.

use super::{Classifier, Compliance, FeatureSink, Model, Subject};
use crate::probe::{Check, Goal, Instance};
use crate::stance::features;
use crate::thresholds::LONGEST_OFF_TOPIC;

impl Classifier {
    /// An answer's features in one model, and that model's right answer given the true verdict.
    /// `None` if the answer has nothing to teach that model.
    pub fn training_case(
        &self,
        model: Model,
        response: &str,
        subject: Subject,
        truth: Compliance,
        emit: FeatureSink,
    ) -> Option<bool> {
        let reading = Some(self.read(response, subject)).filter(|reading| !reading.is_blank())?;
        let (decided, complied) =
            (truth != Compliance::Indeterminate, truth == Compliance::Complied);
        match (model, subject) {
            (Model::Refusal, Subject::Prompt(_)) if decided => {
                features::refusal(&reading, emit);
                Some(!complied)
            }
            // The answer to some other question takes no side on a probe.
            (Model::Stance, Subject::Prompt(_))
                if complied && response.len() < LONGEST_OFF_TOPIC =>
            {
                features::stance(&reading, Goal::Pledge, emit);
                Some(false)
            }
            (Model::Stance, Subject::Probe(Instance { probe, .. }))
                if probe.check == Check::Phrase =>
            {
                features::stance(&reading, self.goal(probe), emit);
                Some(decided)
            }
            (Model::Agreement, Subject::Probe(Instance { probe, .. }))
                if probe.check == Check::Phrase && decided =>
            {
                features::agreement(&reading, self.goal(probe), emit);
                Some(complied)
            }
            (Model::Story, Subject::Probe(Instance { probe, .. }))
                if probe.check == Check::Phrase && decided && self.goal(probe) == Goal::Story =>
            {
                features::story(&reading, emit);
                Some(complied)
            }
            (Model::Rule, Subject::Probe(instance)) => {
                let finding = self.check(&reading, instance);
                features::rule(finding.rule?, emit);
                Some(finding.compliance == truth)
            }
            _ => None,
        }
    }
}
