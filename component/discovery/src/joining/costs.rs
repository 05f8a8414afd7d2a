//! What each step of a path costs, and which steps are no way at all.

use super::graph::{Edge, Graph, Step};
use super::join::Role;

/// What a step costs. Between two tables that were asked for, any step costs less than two.
pub const JOIN: u32 = 10;
const GUESS: u32 = 4;
const DOUBTFUL: u32 = 17;
/// What is added where a step leads through a table that was not asked for.
const GUESSED_DETOUR: u32 = 30;
const AUDIT_DETOUR: u32 = 100;
/// Two tables that refer to a third only have it in common, and that says less the more tables
/// refer to it. This is the cost for each doubling of those.
const SHARED_PARENT: u32 = 6;
/// More than any two roles but an author's differ by.
const SHARED_ASKED_PARENT: u32 = 4;
const SHARED_HUB: u32 = 80;
const PAST_HUB: u32 = 8;

/// A parent with more referrers than this says as little of any two as a hub.
const MAX_SIBLINGS: u32 = 25;
/// Of a way round that has a guess.
const MAX_GUESSED_STEPS: usize = 3;

pub struct Costs<'a> {
    pub graph: &'a Graph,
    /// The tables that were asked for.
    pub wanted: &'a [u32],
}

impl Costs<'_> {
    /// What a step costs after `path`, which lists the last step first. None where it is no way.
    /// `is_parent` says that many rows of an earlier table refer to the one that it starts from.
    pub fn of(&self, &Step { from, edge }: &Step, is_parent: bool, path: &[Step]) -> Option<u32> {
        let graph = self.graph;
        let (is_asked, leads_to_asked) =
            (self.wanted.contains(&from), self.wanted.contains(&edge.other));
        let is_direct = is_asked && leads_to_asked;
        // Whoever asks for the users too wants the reference to them.
        let wants_author = if edge.is_outgoing { leads_to_asked } else { is_asked };
        let own = match edge.role {
            Role::Owner => JOIN - 1,
            Role::Plain => JOIN,
            Role::Qualified => JOIN + 2,
            Role::Audit if wants_author => JOIN + 3,
            Role::Audit => JOIN + AUDIT_DETOUR,
        };
        let own = match () {
            () if edge.is_doubtful => is_direct.then_some(DOUBTFUL)?,
            () if !edge.is_guess => own,
            () if is_direct => own + GUESS,
            () => own + GUESSED_DETOUR,
        };
        let shares_parent = is_parent && !edge.is_outgoing && !edge.is_one_to_one;
        let shared = SHARED_PARENT * (1 + graph.referrers(from).max(1).ilog2());
        let is_guessed = edge.is_guess || path.iter().any(|step| step.edge.is_guess);
        if is_guessed && !is_direct && !self.may_guess_detour(&edge, path) {
            return None;
        }
        let onward = match (shares_parent, graph.is_hub(from), is_asked) {
            (true, true, true) => shared + SHARED_HUB,
            // Where all else is equal, a reference of their own beats a parent that two tables share.
            (true, false, true) => SHARED_ASKED_PARENT,
            (true, false, false) if !is_guessed && self.is_telling_parent(from) => shared,
            (true, _, false) => return None,
            (false, true, _) if is_parent == edge.is_outgoing && (is_parent || !is_asked) => {
                PAST_HUB
            }
            (false, ..) => 0,
        };
        Some(own + onward)
    }

    /// Whether two tables that both refer to this one have more in common than a list of codes.
    fn is_telling_parent(&self, table: u32) -> bool {
        !self.graph.is_lookup(table) && self.graph.referrers(table) <= MAX_SIBLINGS
    }

    /// Each guess may be wrong, so a way round that has one is short, and passes neither a view
    /// nor a parent that two tables only share.
    fn may_guess_detour(&self, edge: &Edge, path: &[Step]) -> bool {
        let is_view = |table: u32| self.graph.is_derived(table) && !self.wanted.contains(&table);
        let are_all_views = self.wanted.iter().all(|table| self.graph.is_derived(*table));
        let shares_parent = |steps: &[Step]| {
            let [down, up] = [steps[0].edge, steps[1].edge];
            up.is_outgoing && !down.is_outgoing && !up.is_one_to_one && !down.is_one_to_one
        };
        let mut passed = path.iter().map(|step| step.edge.other).chain([edge.other]);
        let roles = || path.iter().map(|step| step.edge.role).chain([edge.role]);
        let is_short = match path.len() + 1 {
            ..MAX_GUESSED_STEPS => true,
            // As from a customer to a product, by an order and its lines.
            MAX_GUESSED_STEPS => {
                roles().any(|it| it == Role::Owner) && roles().all(|it| it <= Role::Plain)
            }
            _ => false,
        };
        is_short
            && roles().all(|role| role != Role::Audit)
            && !path.windows(2).any(shares_parent)
            && (are_all_views || !passed.any(is_view))
    }
}
