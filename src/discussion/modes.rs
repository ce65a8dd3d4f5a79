//! The six modes, and the panel as a review holds it. The player never asks which one it plays.

use super::spec::{Judges, ModeSpec, Sees, Speakers, WaveSpec};
use crate::finding::{Act, Layout, Part, Turns};
use crate::model::{Mode, Status};

pub fn spec_of(mode: Mode) -> &'static ModeSpec {
    match mode {
        Mode::Parallel => &PARALLEL,
        Mode::Sequential => &SEQUENTIAL,
        Mode::Collaborative => &COLLABORATIVE,
        Mode::Debate => &DEBATE,
        Mode::Challenge => &CHALLENGE,
        Mode::Panel => &PANEL,
    }
}

/// The form that `mode` takes in a review of files as they are.
pub fn spec_for_files(mode: Mode) -> &'static ModeSpec {
    match mode {
        Mode::Panel => &FILE_REVIEW,
        other => spec_of(other),
    }
}

/// The form that `mode` takes in the review of a change.
pub fn spec_for_a_change(mode: Mode) -> &'static ModeSpec {
    match mode {
        Mode::Panel => &CHANGE_REVIEW,
        other => spec_of(other),
    }
}

const ANALYZE: WaveSpec = WaveSpec {
    act: Act::Analyze,
    label: "Analyze",
    speakers: Speakers::All,
    needed: true,
    judges: Judges::All,
    sees: Sees::Everything,
    instructions: include_str!("prompts/analyze.md"),
    if_first: None,
    lenses: &[],
};

const FIRST_ANALYZES: WaveSpec = WaveSpec {
    speakers: Speakers::Seat(0),
    ..ANALYZE
};

const SECOND_CHALLENGES: WaveSpec = WaveSpec {
    act: Act::Challenge,
    label: "Challenge",
    speakers: Speakers::Seat(1),
    instructions: include_str!("prompts/challenge.md"),
    ..ANALYZE
};

const FIRST_DEFENDS: WaveSpec = WaveSpec {
    act: Act::Defend,
    label: "Defend",
    instructions: include_str!("prompts/defend.md"),
    ..FIRST_ANALYZES
};

const SYNTHESIZE: WaveSpec = WaveSpec {
    act: Act::Synthesize,
    label: "Synthesize",
    instructions: include_str!("prompts/synthesize.md"),
    if_first: Some(ANALYZE.instructions),
    ..ANALYZE
};

const FINDINGS: Part = Part::Findings("Findings", |_| true);

const PARALLEL: ModeSpec = ModeSpec {
    mode: Mode::Parallel,
    title: "Analyze",
    about: "All at once, blind to each other",
    seats: 1..=usize::MAX,
    waves: &[ANALYZE],
    layout: Layout {
        parts: &[
            Part::Words("Analyses", Turns::All),
            Part::Findings("Consensus", |finding| finding.raised_by.len() > 1),
            Part::Findings("Divergences", |finding| finding.raised_by.len() == 1),
        ],
        conclusion: Turns::All,
        states_confidence: false,
    },
};

const SEQUENTIAL: ModeSpec = ModeSpec {
    mode: Mode::Sequential,
    title: "Analyze",
    about: "Each builds on the one before",
    seats: 2..=usize::MAX,
    waves: &[
        FIRST_ANALYZES,
        WaveSpec {
            act: Act::Extend,
            label: "Extend",
            speakers: Speakers::EachButTheFirst,
            needed: false,
            instructions: include_str!("prompts/extend.md"),
            ..ANALYZE
        },
    ],
    layout: Layout {
        parts: &[
            Part::Words("Evolution", Turns::AllButLast),
            Part::Words("Final analysis", Turns::Last),
            FINDINGS,
        ],
        conclusion: Turns::Last,
        states_confidence: false,
    },
};

const COLLABORATIVE: ModeSpec = ModeSpec {
    mode: Mode::Collaborative,
    title: "Analyze",
    about: "They refine one analysis in rounds",
    seats: 2..=usize::MAX,
    waves: &[WaveSpec {
        act: Act::Refine,
        label: "Refine, round {round}",
        speakers: Speakers::InRounds {
            usual: 2,
            last: &SYNTHESIZE,
        },
        needed: false,
        instructions: include_str!("prompts/refine.md"),
        ..SYNTHESIZE
    }],
    layout: Layout {
        parts: &[
            Part::WordsByRound("Round", Turns::Of(Act::Refine)),
            Part::Words("Synthesis", Turns::Of(Act::Synthesize)),
            FINDINGS,
        ],
        conclusion: Turns::Last,
        states_confidence: false,
    },
};

const DEBATE: ModeSpec = ModeSpec {
    mode: Mode::Debate,
    title: "Debate",
    about: "Propose, challenge, defend",
    seats: 2..=2,
    waves: &[
        WaveSpec {
            act: Act::Propose,
            label: "Propose",
            instructions: include_str!("prompts/propose.md"),
            ..FIRST_ANALYZES
        },
        SECOND_CHALLENGES,
        FIRST_DEFENDS,
    ],
    layout: Layout {
        parts: &[
            Part::Words("Proposal", Turns::Of(Act::Propose)),
            Part::Words("Challenges", Turns::Of(Act::Challenge)),
            Part::Words("Resolution", Turns::Of(Act::Defend)),
            FINDINGS,
        ],
        conclusion: Turns::Last,
        states_confidence: true,
    },
};

const CHALLENGE: ModeSpec = ModeSpec {
    mode: Mode::Challenge,
    title: "Challenge",
    about: "One analyzes, the other attacks",
    seats: 2..=2,
    waves: &[FIRST_ANALYZES, SECOND_CHALLENGES],
    layout: Layout {
        parts: &[
            Part::Words("Analysis", Turns::Of(Act::Analyze)),
            Part::Words("Challenge", Turns::Of(Act::Challenge)),
            Part::Findings("Critiques", |_| true),
        ],
        conclusion: Turns::All,
        states_confidence: false,
    },
};

const EXAMINE: WaveSpec = WaveSpec {
    act: Act::Examine,
    label: "Examine",
    needed: false,
    judges: Judges::OthersFindings,
    sees: Sees::BareFindings,
    instructions: include_str!("prompts/examine.md"),
    ..ANALYZE
};

const AUTHORS_DEFEND: WaveSpec = WaveSpec {
    speakers: Speakers::All,
    needed: false,
    judges: Judges::OwnContestedFindings,
    sees: Sees::Objections,
    ..FIRST_DEFENDS
};

const PANEL: ModeSpec = ModeSpec {
    mode: Mode::Panel,
    title: "Analyze",
    about: "All review, then examine each other's findings",
    seats: 2..=usize::MAX,
    waves: &[ANALYZE, EXAMINE, AUTHORS_DEFEND],
    layout: Layout {
        parts: &[
            Part::Findings("Reproduced", |finding| {
                finding.status() == Status::Reproduced
            }),
            Part::Findings("Confirmed", |finding| finding.status() == Status::Confirmed),
            Part::Findings("Unexamined", |finding| {
                finding.status() == Status::Unexamined
            }),
            Part::Findings("Disputed", |finding| finding.status() == Status::Disputed),
            Part::Words("Reviews", Turns::OfOrUnparsed(Act::Analyze)),
        ],
        conclusion: Turns::Of(Act::Analyze),
        states_confidence: false,
    },
};

/// A panel on files as they are. One seat is enough for a review.
const FILE_REVIEW: ModeSpec = ModeSpec {
    seats: 1..=usize::MAX,
    ..PANEL
};

pub const CHANGE_REVIEW: ModeSpec = ModeSpec {
    waves: &[
        WaveSpec {
            instructions: include_str!("prompts/review.md"),
            lenses: &[
                "contracts: what callers, stored data and other code expect of what changed, and what the new lines expect of what they call",
                "errors and boundaries: failures that are lost or mishandled, and empty, missing, first, last and very large values",
                "state, concurrency and security: order of effects, cleanup, shared data, and input that crosses a trust boundary",
            ],
            ..ANALYZE
        },
        EXAMINE,
        AUTHORS_DEFEND,
    ],
    ..FILE_REVIEW
};
