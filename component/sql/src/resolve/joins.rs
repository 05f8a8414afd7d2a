//! How joins put the items of a FROM clause together.

use super::from::Pending;
use super::scope::{Binding, Column, Item, Scope, Shape, Tables};
use super::{Resolver, parts, typed};
use crate::plan::{Clause, Comparison, ExprId, ExprKind, Join, JoinKind, Location, Type};
use sqlparser::ast::{self, Ident, JoinConstraint, JoinOperator, TableAlias, TableFactor};

/// A name of USING or NATURAL, and its column on each side that is known to have it.
struct Shared {
    at: Location,
    sides: [Option<Column>; 2],
}

impl Resolver<'_> {
    /// `beside` is what a lateral item sees apart from `left`, and `outer` what any item sees.
    pub(super) fn joined<'q>(
        &mut self,
        mut left: Tables,
        joins: &'q [ast::Join],
        beside: &Scope<'_>,
        outer: &Scope<'_>,
        pending: &mut Pending<'q>,
    ) -> Tables {
        for join in joins {
            let (kind, constraint) = read_operator(&join.join_operator);
            // The parser reads `a JOIN b JOIN c ON …` as `a JOIN (b JOIN c ON …)`.
            let (factor, further) = match (&join.relation, constraint) {
                (
                    TableFactor::NestedJoin { table_with_joins: inner, alias: None },
                    JoinConstraint::None,
                ) if self.dialect.from.joins_from_left => (&inner.relation, inner.joins.as_slice()),
                (factor, _) => (factor, [].as_slice()),
            };
            let mut right = self.factor(factor, &beside.with(&left), outer, pending);
            self.clause = Clause::On;
            let shared = self.share(&mut left, &mut right, constraint);
            let condition = self.equate(&shared);
            let mut join =
                Join { kind, left: left.sources.clone(), right: right.sources.clone(), condition };
            let merged: Vec<_> =
                shared.into_iter().filter_map(|it| self.merged(it, kind)).collect();
            self.add(&mut left, right);
            left.columns.splice(..0, merged.iter().cloned());
            match constraint {
                JoinConstraint::On(condition) if self.dialect.from.is_flat => {
                    pending.0.push((condition, Some(self.own().joins.len())));
                }
                JoinConstraint::On(condition) => {
                    join.condition = Some(self.condition(condition, "ON", &outer.with(&left)));
                }
                JoinConstraint::UsingAlias(_, alias) => {
                    let (name, label) = (self.dialect.fold(alias), typed(&[alias]));
                    left.append(Tables::of(Item {
                        name,
                        label,
                        columns: merged,
                        needs_qualifier: true,
                        ..Item::default()
                    }));
                }
                _ => {}
            }
            let optional = [(&join.left, JoinKind::Right), (&join.right, JoinKind::Left)];
            for (side, _) in
                optional.into_iter().filter(|it| kind == it.1 || kind == JoinKind::Full)
            {
                side.iter().for_each(|source| self.plan[*source].is_optional = true);
            }
            self.own().joins.push(join);
            left = self.joined(left, further, beside, outer, pending);
        }
        left
    }

    /// Takes the columns of USING or NATURAL out of both sides.
    fn share(&mut self, left: &mut Tables, right: &mut Tables, by: &JoinConstraint) -> Vec<Shared> {
        let names: Vec<(String, Option<&Ident>)> = match by {
            JoinConstraint::Using(names) | JoinConstraint::UsingAlias(names, _) => {
                let idents = names.iter().filter_map(|name| parts(name).pop());
                idents.map(|ident| (self.dialect.fold(ident), Some(ident))).collect()
            }
            JoinConstraint::Natural
                if self.afford(left.columns.len().saturating_mul(right.columns.len())) =>
            {
                let names = left.columns.iter().filter(|it| !it.is_invisible).map(|it| &*it.name);
                let shared = names.filter(|name| {
                    self.matching(&right.columns, name).iter().any(|it| !it.is_invisible)
                });
                shared.map(|name| (name.to_owned(), None)).collect()
            }
            _ => Vec::new(),
        };
        let start = right.sources.first().map_or(Location::empty(), |it| self.plan[*it].at);
        let mut shared = Vec::new();
        for (name, ident) in names {
            if !self.afford(10 * (left.columns.len() + right.columns.len())) {
                break;
            }
            let sides = [&mut *left, &mut *right].map(|side| {
                let column = self.matching(&side.columns, &name).first().copied().cloned();
                if let Some(ident) = ident {
                    let is_lenient = std::mem::replace(
                        &mut side.is_lenient,
                        self.dialect.from.using_takes_first,
                    );
                    self.column(&[ident], &Scope::empty(side));
                    side.is_lenient = is_lenient;
                }
                side.columns.retain(|column| !self.dialect.same(&column.name, &name));
                column
            });
            shared.push(Shared { at: ident.map_or(start, |ident| ident.span.start), sides });
        }
        shared
    }

    /// The condition that USING or NATURAL stands for.
    fn equate(&mut self, shared: &[Shared]) -> Option<ExprId> {
        let equality = |it: &Shared| {
            let sides = it
                .sides
                .iter()
                .map(|side| side.as_ref().map_or(ExprKind::Unresolved, Column::kind));
            let operands = sides.map(|kind| self.leaf(kind, it.at)).collect();
            self.compare(Comparison::Equal, operands)
        };
        let equalities: Vec<_> = shared.iter().map(equality).collect();
        match equalities[..] {
            [] | [_] => equalities.first().copied(),
            _ => Some(self.test(ExprKind::And, equalities)),
        }
    }

    /// The one column that a shared name stands for.
    fn merged(&mut self, Shared { at, sides }: Shared, kind: JoinKind) -> Option<Column> {
        let [Some(left), Some(right)] = sides else { return sides.into_iter().flatten().next() };
        let values = vec![self.leaf(left.kind(), at), self.leaf(right.kind(), at)];
        let data_type =
            self.typer.rules.common(&self.operands(&values), "USING").unwrap_or_default();
        // An inner join takes the side that needs no conversion.
        let is_converted = |side: usize| {
            let [own, common] =
                [&self.plan[values[side]].data_type, &data_type].map(|it| it.definition.as_ref());
            own.zip(common)
                .is_some_and(|(own, common)| own.name != common.name && !own.bare_name.is_empty())
        };
        Some(match kind {
            JoinKind::Full => Column::new(
                left.name,
                Binding::Alias(self.node_on(ExprKind::Other, values, data_type)),
            ),
            JoinKind::Right => right,
            JoinKind::Inner if is_converted(0) && !is_converted(1) => right,
            _ => left,
        })
    }

    /// `(a JOIN b) AS j`
    pub(super) fn aliased_join(&mut self, joined: Tables, alias: &TableAlias) -> Tables {
        let names = joined.columns.iter().map(|it| (it.name.clone(), Type::default()));
        let shape = self.renamed(Shape { is_open: joined.is_open(), ..Shape::of(names) }, alias);
        let mut columns = joined.columns;
        columns.truncate(if shape.is_open && !alias.columns.is_empty() {
            0
        } else {
            columns.len()
        });
        columns.iter_mut().zip(shape.fields).for_each(|(column, field)| column.name = field.name);
        let mut all = Tables::of(Item {
            name: self.dialect.fold(&alias.name),
            hidden_name: Some(String::new()),
            label: format!("the join {}", typed(&[&alias.name])),
            columns,
            is_open: shape.is_open,
            ..Item::default()
        });
        all.sources = joined.sources;
        // The tables inside may keep their names beside the alias.
        all.items.extend(joined.items.into_iter().filter(|_| self.dialect.from.is_flat));
        all
    }
}

fn read_operator(operator: &JoinOperator) -> (JoinKind, &JoinConstraint) {
    use JoinOperator::*;
    match operator {
        Join(it) | Inner(it) | StraightJoin(it) => (JoinKind::Inner, it),
        Left(it) | LeftOuter(it) => (JoinKind::Left, it),
        Right(it) | RightOuter(it) => (JoinKind::Right, it),
        FullOuter(it) => (JoinKind::Full, it),
        CrossJoin(it) => (JoinKind::Cross, it),
        _ => (JoinKind::Cross, &JoinConstraint::None),
    }
}
