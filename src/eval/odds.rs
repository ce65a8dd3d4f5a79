//! The statistics of an evaluation.

/// The 95% Wilson interval of a share, which stays honest with few cases and near 0 and 1.
pub fn interval(hits: usize, tries: usize) -> [f64; 2] {
    const Z: f64 = 1.96;
    if tries == 0 {
        return [0.0, 1.0];
    }
    let (hits, tries) = (hits as f64, tries as f64);
    let middle = hits + Z * Z / 2.0;
    let spread = Z * (hits * (tries - hits) / tries + Z * Z / 4.0).sqrt();
    [middle - spread, middle + spread].map(|it| (it / (tries + Z * Z)).clamp(0.0, 1.0))
}

/// How likely it is that `flagged` of `lines`, picked blindly, include one of `buggy`.
pub fn of_a_blind_hit(lines: usize, buggy: usize, flagged: usize) -> f64 {
    let misses = |picked| (lines - buggy).saturating_sub(picked) as f64 / (lines - picked) as f64;
    1.0 - (0..flagged).map(misses).product::<f64>()
}

/// How likely it is that `hits` or more come true, of events with these `chances`.
pub fn of_at_least(hits: usize, chances: &[f64]) -> f64 {
    let mut exactly = vec![1.0];
    for chance in chances {
        exactly.push(0.0);
        for count in (0..exactly.len()).rev() {
            let one_fewer = count.checked_sub(1).map_or(0.0, |it| exactly[it]);
            exactly[count] = exactly[count] * (1.0 - chance) + one_fewer * chance;
        }
    }
    exactly.iter().skip(hits).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figures_are_those_of_the_tables() {
        let rounded = |it: f64| (it * 1000.0).round() / 1000.0;
        assert_eq!(interval(8, 10).map(rounded), [0.49, 0.943]);
        assert_eq!(interval(0, 20).map(rounded), [0.0, 0.161]);
        assert_eq!(rounded(of_a_blind_hit(52, 4, 5)), 0.341);
        assert_eq!(
            [0, 9, 10].map(|it| of_a_blind_hit(10, 2, it)),
            [0.0, 1.0, 1.0]
        );
        assert_eq!(rounded(of_at_least(8, &[0.5; 10])), 0.055);
    }
}
