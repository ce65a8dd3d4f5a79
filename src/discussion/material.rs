//! Text that a discussion's prompts carry, such as a change or an earlier result.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use crate::model::{Anchor, Finding, RelPath};
use crate::text::markdown::fenced;
use crate::text::plain_name;

#[derive(Clone, Default)]
pub struct Material {
    /// For the seats that look for findings.
    pub text: String,
    /// The code in `text`, so that a seat that only judges can be given less.
    pub code: Vec<ShownCode>,
}

#[derive(Clone)]
pub struct ShownCode {
    pub file: RelPath,
    /// From zero.
    pub lines: Range<usize>,
    pub text: String,
    /// What a claim about it cannot be judged without, by place in [`Material::code`], the most
    /// telling first.
    pub needs: Vec<usize>,
}

/// Beside the code that a claim lies in, and the first that this needs.
const FURTHER_BYTES_FOR_A_CLAIM: usize = 2500;
/// For a claim that lies in none of the code.
const BYTES_FOR_A_STRAY_CLAIM: usize = 8000;

impl From<String> for Material {
    fn from(text: String) -> Material {
        Material {
            text,
            code: Vec::new(),
        }
    }
}

/// How far round a claim its judges see, if it lies outside the material.
const LINES_ROUND_A_CLAIM: usize = 15;

impl ShownCode {
    /// The lines round a quote that a seat found by reading on. `label` and `text` are its file's.
    pub(super) fn round(anchor: &Anchor, label: &str, text: &str) -> ShownCode {
        let start = anchor.start.line.saturating_sub(LINES_ROUND_A_CLAIM + 1);
        let lines = text.lines().take(anchor.start.line + LINES_ROUND_A_CLAIM);
        let lines: Vec<_> = lines
            .skip(start)
            .map(|line| &line[..line.floor_char_boundary(400)])
            .collect();
        let heading = format!("### {}, from line {}", plain_name(label), start + 1);
        ShownCode {
            file: anchor.file.rel.clone(),
            lines: start..start + lines.len(),
            text: format!("{heading}\n{}", fenced("", &lines.join("\n"))),
            needs: Vec::new(),
        }
    }
}

impl Material {
    /// The code that bears on `claims`. If one lies in none of it, this is what `beyond` has round
    /// that claim, and the code that is most like the two.
    pub(super) fn for_judging<'a>(
        &self,
        claims: impl Iterator<Item = &'a Finding>,
        beyond: &[ShownCode],
    ) -> String {
        if self.code.is_empty() {
            return self.text.clone();
        }
        let (mut wanted, mut further) = (BTreeSet::new(), BTreeSet::new());
        for claim in claims {
            let Some(place) = self
                .code
                .iter()
                .position(|code| !claim.lies_elsewhere && claim.lies_in(&code.file, &code.lines))
            else {
                let round = beyond
                    .iter()
                    .position(|code| claim.lies_in(&code.file, &code.lines));
                wanted.extend(self.most_like(claim, round.map(|place| &beyond[place])));
                further.extend(round);
                continue;
            };
            let (needs, mut bytes) = (&self.code[place].needs, 0);
            let fitting = needs.iter().take_while(|&&needed| {
                bytes += self.code[needed].text.len();
                bytes <= FURTHER_BYTES_FOR_A_CLAIM
            });
            wanted.extend(fitting.chain(needs.first()).chain([&place]));
        }
        let code: Vec<_> = wanted
            .into_iter()
            .map(|place| self.code[place].text.trim_end())
            .chain(
                further
                    .into_iter()
                    .map(|place| beyond[place].text.trim_end()),
            )
            .collect();
        format!(
            "## The code that the findings concern\n\n{}",
            code.join("\n\n")
        )
    }

    /// The places of the code that shares the rarest words with a claim, as far as there is room.
    fn most_like(&self, claim: &Finding, round: Option<&ShownCode>) -> Vec<usize> {
        fn words(text: &str) -> HashSet<&str> {
            let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
            words
                .filter(|word| word.contains(char::is_alphabetic))
                .collect()
        }
        let said = [
            Some(&claim.title),
            Some(&claim.detail),
            claim.quote.as_ref(),
            claim.claimed_file.as_ref(),
            round.map(|code| &code.text),
        ];
        let said: HashSet<&str> = said
            .into_iter()
            .flatten()
            .flat_map(|it| words(it))
            .collect();
        let shared = Vec::from_iter(self.code.iter().map(|code| &words(&code.text) & &said));
        let mut holders = HashMap::<&str, usize>::new();
        for word in shared.iter().flatten() {
            *holders.entry(word).or_default() += 1;
        }
        let mut places = Vec::from_iter(0..self.code.len());
        places.sort_by_cached_key(|&place| {
            let weights = shared[place]
                .iter()
                .map(|word| 1_000_000 / holders[word].pow(2));
            std::cmp::Reverse(weights.sum::<usize>())
        });
        let mut bytes = 0;
        places.retain(|&place| {
            let size = self.code[place].text.len();
            let fits = bytes == 0 || bytes + size <= BYTES_FOR_A_STRAY_CLAIM;
            bytes += if fits { size } else { 0 };
            fits
        });
        places
    }
}
