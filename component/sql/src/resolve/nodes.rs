//! Adds expressions to the plan.

use super::Resolver;
use crate::plan::{Comparison, Expr, ExprId, ExprKind, Literal, Location, SourceKind, Type};
use crate::types::Operand;
use std::hash::{DefaultHasher, Hash, Hasher};

impl Resolver<'_> {
    /// Its operands must be the last that were added.
    pub(super) fn node(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        data_type: Type,
        at: Location,
    ) -> ExprId {
        let id = ExprId(self.plan.exprs.len());
        let first = operands.iter().map(|it| self.plan[*it].first).min().unwrap_or(id);
        let nullable = self.nullable(&kind, &operands);
        let fingerprint = self.fingerprint(&kind, &operands, &data_type);
        let (query, clause) = (self.current, self.clause);
        let expr =
            Expr { kind, operands, data_type, nullable, at, query, clause, first, fingerprint };
        self.plan.exprs.push(expr);
        id
    }

    /// One that starts where its first operand does.
    pub(super) fn node_on(
        &mut self,
        kind: ExprKind,
        operands: Vec<ExprId>,
        data_type: Type,
    ) -> ExprId {
        let at = operands.first().map_or(Location::empty(), |first| self.plan[*first].at);
        self.node(kind, operands, data_type, at)
    }

    /// A name or a constant, whose kind settles its type.
    pub(super) fn leaf(&mut self, kind: ExprKind, at: Location) -> ExprId {
        let data_type = match &kind {
            ExprKind::Column(column) => self.plan[*column].data_type.clone(),
            ExprKind::Alias(value) => self.plan[*value].data_type.clone(),
            ExprKind::Literal(literal) => self.typer.rules.literal(literal),
            ExprKind::Row(source) => match &self.plan[*source].kind {
                SourceKind::Table(table) => {
                    Type { spelled: Some(table.name.as_str().into()), definition: None }
                }
                _ => Type::default(),
            },
            _ => Type::default(),
        };
        self.node(kind, Vec::new(), data_type, at)
    }

    pub(super) fn operand(&self, id: ExprId) -> Operand<'_> {
        (&self.plan[id]).into()
    }

    pub(super) fn operands(&self, ids: &[ExprId]) -> Vec<Operand<'_>> {
        ids.iter().map(|id| self.operand(*id)).collect()
    }

    fn nullable(&self, kind: &ExprKind, operands: &[ExprId]) -> Option<bool> {
        let mut known = operands.iter().map(|it| self.plan[*it].nullable);
        match kind {
            ExprKind::Column(column) if self.plan[column.source].is_optional => Some(true),
            ExprKind::Column(column) => self.plan[*column].nullable,
            ExprKind::Alias(value) => self.plan[*value].nullable,
            ExprKind::Literal(literal) => Some(*literal == Literal::Null),
            ExprKind::Cast => known.next().flatten(),
            ExprKind::Call(call) if &*call.name == "count" => Some(false),
            ExprKind::Call(call) if matches!(&*call.name, "coalesce" | "ifnull") => {
                known.find(|it| *it == Some(false)).flatten()
            }
            _ => None,
        }
    }

    /// Where it is not sure that the engine tells two expressions apart, they get the same.
    fn fingerprint(&self, kind: &ExprKind, operands: &[ExprId], data_type: &Type) -> u64 {
        let mut hasher = DefaultHasher::new();
        match (kind, operands) {
            (ExprKind::Alias(value), _) => return self.plan[*value].fingerprint,
            // The engine may add the same cast where none is written.
            (ExprKind::Cast, [value])
                if self.typer.rules.is_implicit(&self.plan[*value].data_type, data_type) =>
            {
                return self.plan[*value].fingerprint;
            }
            // `x::date` is `date(x)`.
            (ExprKind::Cast, _) => {
                data_type.definition.as_ref().map_or("", |it| &it.bare_name).hash(&mut hasher)
            }
            (ExprKind::Call(call), _) => call.name.hash(&mut hasher),
            (ExprKind::Literal(Literal::Number(text) | Literal::Text(text)), _) => {
                text.hash(&mut hasher)
            }
            (ExprKind::Subquery(_, usage), _) => usage.hash(&mut hasher),
            (ExprKind::In { negated: false }, [_, _]) => {
                ExprKind::Compare(Comparison::Equal).hash(&mut hasher)
            }
            (kind, _) => kind.hash(&mut hasher),
        }
        // A CASE has `ELSE NULL` whether that is written or not.
        let operands = operands
            .iter()
            .map(|it| &self.plan[*it])
            .filter(|it| it.kind != ExprKind::Literal(Literal::Null));
        operands.for_each(|it| it.fingerprint.hash(&mut hasher));
        hasher.finish()
    }
}
