//! Logistic regression with a Gaussian prior on each weight, by coordinate descent.

use mirage_core::stats::logistic;

const PASSES: usize = 30;

/// A row's right answer, and how much it counts.
#[derive(Clone, Copy)]
pub struct Case {
    pub label: bool,
    pub weight: f64,
}

/// One feature.
pub struct Column {
    /// The rows that have this feature.
    pub rows: Vec<usize>,
    pub prior: f64,
    /// One over the prior's variance.
    pub precision: f64,
}

/// Uses no randomness, so the same input gives the same weights.
pub fn fit(columns: &[Column], cases: &[Case]) -> Vec<f64> {
    let mut weights: Vec<f64> = columns.iter().map(|column| column.prior).collect();
    let mut scores = vec![0.0; cases.len()];
    for column in columns {
        column.rows.iter().for_each(|&row| scores[row] += column.prior);
    }
    for _ in 0..PASSES {
        for (column, weight) in columns.iter().zip(&mut weights) {
            let mut slope = column.precision * (*weight - column.prior);
            let mut curvature = column.precision;
            for &row in &column.rows {
                let (Case { label, weight }, chance) = (cases[row], logistic(scores[row]));
                slope += weight * (chance - f64::from(label));
                curvature += weight * chance * (1.0 - chance);
            }
            // Newton's step overshoots where the curve is flat.
            let step = (-slope / curvature).clamp(-1.0, 1.0);
            *weight += step;
            column.rows.iter().for_each(|&row| scores[row] += step);
        }
    }
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn data_move_a_weight_to_its_log_odds_and_silence_leaves_the_prior() {
        let cases: Vec<_> =
            (0..1000).map(|row| Case { label: row % 10 != 0, weight: 1.0 }).collect();
        let column = |rows, prior| Column { rows, prior, precision: 0.01 };
        let weights = fit(&[column((0..1000).collect(), -3.0), column(Vec::new(), 4.5)], &cases);
        assert!((weights[0] - 9f64.ln()).abs() < 0.01 && weights[1] == 4.5, "{weights:?}");
    }
}
