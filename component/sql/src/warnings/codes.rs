//! A literal that is none of its column's codes.

use super::Review;
use crate::excerpt;
use crate::plan::{ColumnRef, Comparison, ExprId, ExprKind, Literal};
use ivd_catalog::codes::{self, Code, CodeList};
use ivd_catalog::names::{Likeness, same};
use std::collections::HashMap;

/// A longer list is for `ivd__describe_object`.
const MAX_LISTED: usize = 12;

pub fn check(review: &mut Review<'_>) {
    let plan = review.plan;
    let mut uses: Vec<_> = plan.queries.iter().flat_map(|it| it.assignments.clone()).collect();
    for expr in &plan.exprs {
        let (subject, values) = match (&expr.kind, &expr.operands[..]) {
            (
                ExprKind::Compare(Comparison::Equal | Comparison::NotEqual)
                | ExprKind::IsDistinct { .. },
                [a, b],
            ) => {
                if plan.column(*a).is_some() {
                    (*a, vec![*b])
                } else {
                    (*b, vec![*a])
                }
            }
            (ExprKind::In { .. }, [subject, list @ ..]) => (*subject, list.to_vec()),
            (ExprKind::Case { has_subject: true }, [subject, branches @ ..]) => {
                (*subject, branches.chunks_exact(2).map(|it| it[0]).collect())
            }
            _ => continue,
        };
        uses.extend(
            plan.column(subject).iter().flat_map(|it| values.iter().map(|value| (*it, *value))),
        );
    }
    let mut lists = HashMap::new();
    for (column, value) in uses {
        check_value(review, &mut lists, column, value);
    }
}

fn check_value(
    review: &mut Review<'_>,
    lists: &mut HashMap<u32, Vec<CodeList>>,
    column: ColumnRef,
    value: ExprId,
) -> Option<()> {
    let plan = review.plan;
    let (ExprKind::Literal(Literal::Text(given) | Literal::Number(given)), at) =
        (&plan[value].kind, plan[value].at)
    else {
        return None;
    };
    let (table, column) = plan.origin(column).filter(|it| !plan[it.1].is_secret)?;
    let field = &plan[column];
    let lists = lists
        .entry(table.id)
        .or_insert_with(|| review.catalog().map(|it| it.codes(table.id)).unwrap_or_default());
    let own = || lists.iter().filter(|it| *it.column == *field.name);
    // A list under a condition says nothing of the other rows.
    let list = own().find(|it| it.condition.is_none() && !it.codes.is_empty())?;
    let is_typed = field.data_type.definition.as_ref().is_some_and(|it| !it.labels.is_empty());
    let is_known = |code: &Code| stands_for(review, given, &code.value);
    if is_typed || given.is_empty() || own().flat_map(|it| &it.codes).any(is_known) {
        return None;
    }
    review.problems.afford(100 * list.codes.len()).then_some(())?;

    let likeness = Likeness::to(given);
    let distance = |code: &Code| {
        let by_label = code.label.as_deref().and_then(|it| likeness.distance(it));
        // Short codes are all within a letter of one another.
        let by_value = likeness.distance(&code.value).filter(|it| *it == 0 || code.value.len() > 3);
        by_label.into_iter().chain(by_value).min()
    };
    let nearest =
        list.codes.iter().filter_map(|it| Some((distance(it)?, it))).min_by_key(|it| it.0);
    let listed = codes::format(&list.codes[..list.codes.len().min(MAX_LISTED)]);
    let more = if list.codes.len() > MAX_LISTED {
        ", and more that ivd__describe_table lists"
    } else {
        ""
    };
    let hint = match nearest.and_then(|(_, it)| Some((&it.value, it.label.as_ref()?))) {
        Some((code, label)) => format!("{} is stored as {}.", excerpt(label), excerpt(code)),
        None => format!("Write one of {listed}{more}."),
    };
    let is_number =
        |text: &str| text.parse::<f64>().is_ok() && !text.starts_with(char::is_alphabetic);
    let are_numbers = list.codes.iter().all(|it| is_number(&it.value));
    let is_text = field.data_type.spelled.as_ref().is_some_and(|it| {
        ["char", "text", "enum"].iter().any(|word| it.to_ascii_lowercase().contains(word))
    });
    let offer = nearest.map(|(_, code)| match are_numbers && !is_text {
        true => code.value.clone(),
        false => format!("'{}'", code.value.replace('\'', "''")),
    });
    let text = format!(
        "'{}' is none of the codes of {}.{}. {hint}",
        excerpt(given),
        table.name,
        field.name
    );
    review.warn(at, text, offer.into_iter().collect());
    Some(())
}

/// Whether the engine may take a literal for a code.
fn stands_for(review: &Review<'_>, given: &str, code: &str) -> bool {
    let (given, code) = (given.trim_end(), code.trim_end());
    given == code
        || (review.dialect.texts_ignore_case && same(given, code))
        || given.parse::<f64>().is_ok_and(|given| code.parse() == Ok(given))
}
