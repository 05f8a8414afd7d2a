//! Finds the columns of a target that a referring column would be compared with.

use super::schema::Schema;
use crate::joining::outline::KeyType;

impl Schema<'_> {
    /// The column of `target` that `column` would hold the values of, if their types agree.
    pub(super) fn counterpart(&self, table: u32, column: usize, target: u32) -> Option<usize> {
        let (own, name) = (&self.outline(table).columns[column], &self.columns(table)[column]);
        let (to, names) = (self.outline(target), self.columns(target));
        let key = self.key(target);
        let fits = |at: &usize| own.key_type.compares_with(to.columns[*at].key_type);
        let has_our_mark = |at: &usize| names[*at].mark_text() == name.mark_text();
        // A table may have a natural key beside its surrogate one: `code`, `uuid`, `account_no`.
        let is_other_key = |at: &usize| {
            let stem = names[*at].glued();
            let is_own = stem.is_empty()
                || self.names.of(target).spoken().ends_with(&stem)
                || self.names.of(target).subject.ends_with(&stem);
            let may_be_unique =
                stem.is_empty() || to.is_unique(&[*at]) || to.primary_key.is_empty();
            is_own && may_be_unique && name.mark.is_some()
        };
        let other_key = || (0..names.len()).filter(has_our_mark).filter(fits).find(is_other_key);
        // `line_no` is no reference to `line.id`, but `currency_code` is one to a key that is text.
        let is_key_meant = |at: &usize| {
            name.mark.as_ref().is_none_or(|mark| mark.is_strong || mark.leads)
                || !names[*at].is_strongly_marked()
                || own.key_type == KeyType::Text
        };
        // Some tables have a name as their primary key, and are referred to by their `id`.
        let is_id = |at: &usize| names[*at].stem.is_empty() && names[*at].mark_text() == "id";
        let key = key.filter(fits).or_else(|| (0..names.len()).filter(is_id).find(fits));
        // Where nothing is declared, a namesake is likelier than a presumed key.
        let namesake =
            to.position(&own.name).filter(|_| to.primary_key.is_empty() && target != table);
        namesake
            .filter(fits)
            .or(key.filter(has_our_mark))
            .or_else(other_key)
            .or(key.filter(is_key_meant))
    }

    /// Pairs `column` with `far`, and the other parts of a longer key, such as a company, with
    /// their namesakes. None where one is missing.
    pub(super) fn with_rest_of_key(
        &self,
        table: u32,
        column: usize,
        target: u32,
        far: usize,
    ) -> Option<Vec<(usize, usize)>> {
        let (from, to) = (self.outline(table), self.outline(target));
        let is_part = to.primary_key.contains(&far) && !to.is_unique(&[far]);
        let key = if is_part { &to.primary_key[..] } else { &[far] };
        let pair = |&part: &usize| {
            let namesake = || from.position(&to.columns[part].name).filter(|at| *at != column);
            let own = if part == far { column } else { namesake()? };
            from.columns[own]
                .key_type
                .compares_with(to.columns[part].key_type)
                .then_some((own, part))
        };
        key.iter().map(pair).collect::<Option<_>>().filter(|_| (table, column) != (target, far))
    }
}
