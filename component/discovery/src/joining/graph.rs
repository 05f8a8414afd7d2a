//! Which tables are next to which: one blob of 32-bit numbers, read in place.
//!
//! It holds the number of ids, then for each id where its links end and its referrers, then the links.

/// A table that this share of all others refers to says nothing about any two of them.
const HUB_SHARE: f32 = 0.5;
/// In a catalog of many modules, a smaller share is enough with this many referrers.
const LARGE_HUB: (usize, f32) = (50, 0.1);

const IS_OUTGOING: u32 = 1;
const IS_GUESS: u32 = 2;
const IS_AUDIT: u32 = 4;
const IS_REPEATED: u32 = 8;
const FLAG_BITS: u32 = 4;

/// A reference as one of its two tables sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Link {
    /// The table at its other end.
    pub other: u32,
    /// Whether this table refers to the other.
    pub is_outgoing: bool,
    /// Whether it only says who wrote the row.
    pub is_audit: bool,
    /// Whether nothing states it.
    pub is_guess: bool,
    /// Whether it stands for several references, which do more than say who wrote the row.
    pub is_repeated: bool,
}

/// The links of every table.
pub struct Graph(pub(crate) Vec<u8>);

impl Graph {
    /// `outgoing` has the links from each id, and `tables` is how many of the ids are in use.
    pub(crate) fn build(outgoing: Vec<Vec<Link>>, tables: usize) -> Self {
        let mut all = vec![Vec::new(); outgoing.len()];
        for (table, links) in (0..).zip(outgoing) {
            for link in links.into_iter().filter(|link| link.other != table) {
                all[table as usize].push(link);
                all[link.other as usize].push(Link { other: table, is_outgoing: false, ..link });
            }
        }
        let (mut numbers, mut packed) = (vec![all.len() as u32], Vec::new());
        for mut links in all {
            // Of several references between two tables, the best one stands for all.
            links.sort_unstable();
            links.dedup_by(|next, kept| {
                let is_same = (next.other, next.is_outgoing) == (kept.other, kept.is_outgoing);
                kept.is_repeated |= is_same && !next.is_audit;
                is_same
            });
            packed.extend(links.iter().map(Link::pack));
            links.retain(|link| !link.is_outgoing);
            numbers.extend([
                packed.len() as u32,
                (links.len() as u32) << 1 | u32::from(is_hub(&links, tables)),
            ]);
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
    pub fn links(&self, table: u32) -> impl ExactSizeIterator<Item = Link> {
        let (first, table) = (1 + 2 * self.ids(), table as usize);
        let start = if table == 0 { 0 } else { self.number(2 * table - 1) };
        let links =
            &self.numbers()[first + start as usize..first + self.number(2 * table + 1) as usize];
        links.iter().map(|bytes| Link::unpack(u32::from_le_bytes(*bytes)))
    }

    /// How many tables refer to this one.
    pub fn referrers(&self, table: u32) -> u32 {
        self.number(2 * table as usize + 2) >> 1
    }

    /// Whether it is such as a user or a tenant, to which tables refer whatever they are about.
    pub fn is_hub(&self, table: u32) -> bool {
        self.number(2 * table as usize + 2) & 1 == 1
    }
}

fn is_hub(incoming: &[Link], tables: usize) -> bool {
    let (count, audits) = (incoming.len(), incoming.iter().filter(|link| link.is_audit).count());
    let share = count as f32 / tables as f32;
    (count >= 3 && share >= HUB_SHARE)
        || (count >= LARGE_HUB.0 && share >= LARGE_HUB.1)
        || (audits >= 2 && 2 * audits >= count)
}

impl Link {
    fn pack(&self) -> u32 {
        let flag = |is_set: bool, flag: u32| u32::from(is_set) * flag;
        self.other << FLAG_BITS
            | flag(self.is_outgoing, IS_OUTGOING)
            | flag(self.is_guess, IS_GUESS)
            | flag(self.is_audit, IS_AUDIT)
            | flag(self.is_repeated, IS_REPEATED)
    }

    fn unpack(number: u32) -> Self {
        Self {
            other: number >> FLAG_BITS,
            is_outgoing: number & IS_OUTGOING != 0,
            is_audit: number & IS_AUDIT != 0,
            is_guess: number & IS_GUESS != 0,
            is_repeated: number & IS_REPEATED != 0,
        }
    }
}
