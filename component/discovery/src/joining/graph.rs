//! Which tables are next to which: one blob of 32-bit numbers, read in place.
//!
//! It holds the number of ids, then for each id where its edges end and what sort of table it is,
//! then the edges.

use super::join::{Join, ROLES, Role, pack, place, unpack};
use ivd_catalog::families::Families;
use ivd_catalog::relationships::Cardinality;

/// A table that this share of all others refers to says nothing about any two of them.
const HUB_SHARE: f32 = 0.5;
/// In a catalog of many modules, a smaller share is enough with this many referrers.
const LARGE_HUB: (usize, f32) = (50, 0.1);
/// A table with no more columns than this is a list of codes, even if it refers to another.
const LOOKUP_COLUMNS: usize = 8;

const EDGE_FLAGS: usize = 5;
const EDGE_BITS: usize = EDGE_FLAGS + 2;
const TABLE_FLAGS: usize = 4;

/// The best join between two tables in one direction, as one of the two sees it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edge {
    /// The table at the far end.
    pub other: u32,
    /// Whether this table refers to the other.
    pub is_outgoing: bool,
    /// What the table that is referred to is to the one that refers.
    pub role: Role,
    /// Whether only names and types suggest it.
    pub is_guess: bool,
    /// Whether it is too weak a guess to lead through a table that nobody asked for.
    pub is_doubtful: bool,
    /// Whether each row has at most one counterpart, in both directions.
    pub is_one_to_one: bool,
    /// Whether it stands for several joins, which do more than say who wrote the row.
    pub is_repeated: bool,
}

/// An edge, with the table that it starts from.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub from: u32,
    pub edge: Edge,
}

/// A table with the edges from it, as [`Graph::build`] takes it.
#[derive(Default)]
pub(super) struct Node {
    pub outgoing: Vec<Edge>,
    pub columns: usize,
    /// Whether it is a view over other tables.
    pub is_derived: bool,
    /// Whether somebody states a join between it and a table of another variant.
    pub crosses_variants: bool,
}

/// The joins between all tables.
pub struct Graph(pub(crate) Vec<u8>);

impl Graph {
    /// `peers` gives the number of tables that a table's referrers are counted against.
    pub(super) fn build(nodes: &[Node], peers: impl Fn(u32) -> usize) -> Self {
        let mut all = vec![Vec::new(); nodes.len()];
        for (table, node) in (0..).zip(nodes) {
            for edge in node.outgoing.iter().copied().filter(|edge| edge.other != table) {
                all[table as usize].push(edge);
                all[edge.other as usize].push(Edge { other: table, is_outgoing: false, ..edge });
            }
        }
        all.iter_mut().for_each(keep_best);
        let incoming = |table: u32| {
            all[table as usize].iter().filter(|edge| !edge.is_outgoing && !edge.is_doubtful)
        };
        let ids = 0..nodes.len() as u32;
        let hubs: Vec<bool> = ids.clone().map(|id| is_hub(incoming(id), peers(id))).collect();

        let (mut numbers, mut packed) = (vec![nodes.len() as u32], Vec::new());
        for ((id, node), edges) in ids.zip(nodes).zip(&all) {
            packed.extend(edges.iter().map(Edge::pack));
            let refers = edges.iter().any(|it| it.is_outgoing && !hubs[it.other as usize]);
            let is_lookup = !refers || node.columns <= LOOKUP_COLUMNS;
            let flags: [bool; TABLE_FLAGS] =
                [hubs[id as usize], is_lookup, node.is_derived, node.crosses_variants];
            let referrers = incoming(id).count() as u32;
            numbers.extend([packed.len() as u32, referrers << TABLE_FLAGS | pack(flags)]);
        }
        Self(numbers.into_iter().chain(packed).flat_map(u32::to_le_bytes).collect())
    }

    fn numbers(&self) -> &[[u8; 4]] {
        self.0.as_chunks().0
    }

    fn number(&self, at: usize) -> u32 {
        self.numbers().get(at).map_or(0, |bytes| u32::from_le_bytes(*bytes))
    }

    /// Every table's id is below this.
    pub fn ids(&self) -> usize {
        self.number(0) as usize
    }

    /// By the other table's id. A table's references to itself are left out.
    pub fn edges(&self, table: u32) -> impl ExactSizeIterator<Item = Edge> + use<'_> {
        let (first, table) = (1 + 2 * self.ids(), table as usize);
        let start = if table == 0 { 0 } else { self.number(2 * table - 1) };
        let edges =
            &self.numbers()[first + start as usize..first + self.number(2 * table + 1) as usize];
        edges.iter().map(|bytes| Edge::unpack(u32::from_le_bytes(*bytes)))
    }

    /// How many tables refer to this one.
    pub fn referrers(&self, table: u32) -> u32 {
        self.number(2 * table as usize + 2) >> TABLE_FLAGS
    }

    fn flags(&self, table: u32) -> [bool; TABLE_FLAGS] {
        unpack(self.number(2 * table as usize + 2))
    }

    /// Whether it is such as a user or a tenant, to which tables refer whatever they are about.
    pub fn is_hub(&self, table: u32) -> bool {
        self.flags(table)[0]
    }

    /// Whether it is such as a unit or a country: narrow, or referring to nothing but hubs.
    pub fn is_lookup(&self, table: u32) -> bool {
        self.flags(table)[1]
    }

    pub(super) fn is_derived(&self, table: u32) -> bool {
        self.flags(table)[2]
    }

    pub(super) fn crosses_variants(&self, table: u32) -> bool {
        self.flags(table)[3]
    }

    /// Whether two tables may be in one join. Tables such as `level1` and `level2` look like
    /// variants, but keys between them say that they belong together.
    pub(super) fn agree(&self, families: &Families, a: u32, b: u32) -> bool {
        families.agree(a, b) || (self.crosses_variants(a) && self.crosses_variants(b))
    }
}

/// Of several joins between two tables in one direction, the best one stands for all.
fn keep_best(edges: &mut Vec<Edge>) {
    edges.sort_by_key(|it| (it.other, it.is_outgoing, it.rank()));
    edges.dedup_by(|next, kept| {
        let is_same = (next.other, next.is_outgoing) == (kept.other, kept.is_outgoing);
        kept.is_repeated |= is_same && !next.is_audit() && !next.is_doubtful;
        is_same
    });
}

fn is_hub<'a>(incoming: impl Iterator<Item = &'a Edge> + Clone, peers: usize) -> bool {
    let count = incoming.clone().count();
    let audits = incoming.filter(|edge| edge.is_audit()).count();
    let share = count as f32 / peers as f32;
    (count >= 3 && share >= HUB_SHARE)
        || (count >= LARGE_HUB.0 && share >= LARGE_HUB.1)
        || (audits >= 2 && 2 * audits >= count)
}

impl Step {
    /// The table that is referred to.
    pub fn target(&self) -> u32 {
        if self.edge.is_outgoing { self.edge.other } else { self.from }
    }
}

impl Edge {
    pub(super) fn of(join: &Join) -> Self {
        Self {
            other: join.to,
            is_outgoing: true,
            role: join.role,
            is_guess: join.is_guess(),
            is_doubtful: join.is_doubtful,
            is_one_to_one: join.cardinality == Cardinality::OneToOne,
            is_repeated: false,
        }
    }

    /// Whether it only says who wrote the row.
    pub fn is_audit(&self) -> bool {
        self.role == Role::Audit
    }

    /// The lower, the likelier it is the join that is meant.
    pub(super) fn rank(&self) -> (bool, bool, bool, Role) {
        (self.is_doubtful, self.is_audit(), self.is_guess, self.role)
    }

    fn pack(&self) -> u32 {
        let flags: [bool; EDGE_FLAGS] = [
            self.is_outgoing,
            self.is_guess,
            self.is_doubtful,
            self.is_one_to_one,
            self.is_repeated,
        ];
        self.other << EDGE_BITS | place(&ROLES, self.role) << EDGE_FLAGS | pack(flags)
    }

    fn unpack(number: u32) -> Self {
        let [is_outgoing, is_guess, is_doubtful, is_one_to_one, is_repeated] = unpack(number);
        Self {
            other: number >> EDGE_BITS,
            is_outgoing,
            role: ROLES[(number >> EDGE_FLAGS) as usize % ROLES.len()],
            is_guess,
            is_doubtful,
            is_one_to_one,
            is_repeated,
        }
    }
}
