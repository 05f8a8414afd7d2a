//! Finds the function that a call names, and checks the form of the call.

use super::listed::{self, Listed};
use super::{Checked, Operand, Refusal, Typer};
use crate::dialect::parse_version;
use crate::plan::{Role, Type};
use crate::schema::Routine;
use crate::{Severity, excerpt};
use ivd_catalog::names::Likeness;
use ivd_catalog::types::{AGGREGATE, FUNCTION, Member, OPERATOR, Signature};
use std::ops::RangeInclusive;

const MAX_SUGGESTIONS: usize = 2;

/// A call as it is written. Its names are folded.
#[derive(Default)]
pub struct CallSite<'a> {
    pub schema: Option<&'a str>,
    pub name: &'a str,
    pub arguments: Vec<Operand<'a>>,
    /// Those of the last arguments, which are given by name.
    pub argument_names: &'a [String],
    /// The keys of WITHIN GROUP.
    pub ordered: Vec<Operand<'a>>,
    pub has_star: bool,
    pub is_distinct: bool,
    /// It has a FILTER, or an ORDER BY among its arguments.
    pub has_aggregate_clause: bool,
    pub has_window: bool,
}

/// What a call gives.
#[derive(Default)]
pub struct Callee {
    pub role: Role,
    pub data_type: Type,
    /// The columns that it has in FROM, where it names any.
    pub outputs: Vec<(String, Type)>,
    /// It is sure to be one value, and no row.
    pub is_scalar: bool,
}

impl Callee {
    pub fn new(role: Role, data_type: Type) -> Self {
        let is_scalar =
            data_type.definition.as_ref().is_some_and(|it| !matches!(it.category, 'C' | 'P'));
        Self { role, data_type, outputs: Vec::new(), is_scalar }
    }
}

/// All that goes by one name.
pub struct Overloads {
    listed: Vec<Listed>,
    /// In the order in which their schemas are searched.
    signatures: Vec<Signature>,
    /// Some are the user's own, of which the catalog does not say how they may be called.
    has_routines: bool,
}

impl Typer<'_> {
    pub fn call(&self, site: &CallSite<'_>) -> Checked<Callee> {
        let key = format!("{}.{}", site.schema.unwrap_or_default(), site.name);
        let found = self.functions.get(&key, || self.overloads(site).into());
        let version = self.dialect.syntax.version;
        let forms: Vec<_> = found.listed.iter().filter(|it| it.exists_in(version)).collect();
        let callee = match forms.iter().find(|it| it.arguments.contains(&site.arguments.len())) {
            Some(form) => Callee::new(form.role, self.result(form.result, site)?),
            None if !forms.is_empty() && !found.has_routines => {
                return Err(wrong_count(site, forms.iter().map(|it| it.arguments.clone())));
            }
            None if found.signatures.is_empty() => return self.no_function(site, &found.listed),
            None => self.rules.overload(site, &found.signatures)?,
        };
        if !found.has_routines {
            self.check_form(site, callee.role)?;
        }
        Ok(callee)
    }

    fn overloads(&self, site: &CallSite<'_>) -> Overloads {
        let lists = self.dialect.functions.lists;
        let listed =
            if site.schema.is_none() { listed::find(lists, site.name) } else { Vec::new() };
        let names = &self.dialect.names;
        let mut signatures = self.schema.signatures(&names.columns.key(site.name));
        signatures.retain(|it| it.kind != OPERATOR);
        let built_in = signatures.len();

        let default = names.default_schema.as_deref();
        let path = names.search_path.iter().flatten().map(String::as_str);
        let others = site.schema.into_iter().chain(path.filter(|_| site.schema.is_none()));
        let qualified =
            others.filter(|it| Some(*it) != default).map(|it| format!("{it}.{}", site.name));
        let bare = site.schema.is_none_or(|it| Some(it) == default).then(|| site.name.to_owned());
        for name in bare.into_iter().chain(qualified) {
            let mut routines = self.schema.routines(&name);
            routines.retain(|it| it.kind != "PROCEDURE" && self.dialect.same(&it.name, &name));
            let schema =
                name.strip_suffix(site.name).and_then(|it| it.strip_suffix('.')).or(default);
            signatures.extend(routines.into_iter().map(|it| signature(it, schema)));
        }
        let has_routines = signatures.len() > built_in;
        let place = |it: &Signature| match site.schema {
            Some(schema) => (it.schema == schema).then_some(0),
            None => self.dialect.place_on_path(&it.schema),
        };
        signatures.retain(|it| place(it).is_some());
        signatures.sort_by_key(place);
        Overloads { listed, signatures, has_routines }
    }

    /// The type that a word of a list stands for.
    fn result(&self, word: &str, site: &CallSite<'_>) -> Checked {
        Ok(match (word, site.arguments.as_slice()) {
            ("common", values) => self.rules.common(values, &site.name.to_ascii_uppercase())?,
            ("first", [first, ..]) => self.settled(first.data_type),
            ("nullif", [first, second]) => {
                self.rules.operator("=", &[*first, *second])?;
                // The first may be converted to meet the second, and then its type is not known here.
                let common = self.rules.common(&[*first, *second], "NULLIF").unwrap_or_default();
                let is_kept = common.definition == first.data_type.definition;
                if is_kept { first.data_type.clone() } else { Type::default() }
            }
            ("sum", [first, ..]) => {
                self.rules.operator(&site.name.to_ascii_uppercase(), &[*first])?
            }
            ("first" | "sum" | "?", _) => Type::default(),
            (name, _) => self.rules.named(&name.replace('_', " ")),
        })
    }

    fn check_form(&self, site: &CallSite<'_>, role: Role) -> Checked<()> {
        let (name, rules) = (site.name, &self.dialect.functions);
        let is_plain = matches!(role, Role::Scalar | Role::SetReturning);
        let is_extreme = ["min", "max"].iter().any(|it| name.eq_ignore_ascii_case(it));
        Err(Refusal::from(if role == Role::Window && !site.has_window {
            format!("{name} is a window function. Write OVER (…) after it.")
        } else if is_plain && site.has_window {
            format!("{name} is no aggregate or window function, so it takes no OVER.")
        } else if is_plain
            && (site.has_aggregate_clause || site.is_distinct && !rules.ignores_distinct)
        {
            format!("{name} is no aggregate, so it takes no DISTINCT, ORDER BY or FILTER.")
        } else if site.is_distinct && site.has_window && !rules.windows_take_distinct && !is_extreme
        {
            format!("This engine has no {name}(DISTINCT …) OVER (…). Group in a subquery first.")
        } else {
            return Ok(());
        }))
    }

    /// `elsewhere` has its forms in other versions.
    fn no_function(&self, site: &CallSite<'_>, elsewhere: &[Listed]) -> Checked<Callee> {
        if let Some(callee) = self.rules.overload(site, &[]).ok().filter(|_| elsewhere.is_empty()) {
            return Ok(callee);
        }
        let rules = &self.dialect.functions;
        let name =
            excerpt(&site.schema.map_or(site.name.to_owned(), |it| format!("{it}.{}", site.name)));
        let advice = listed::advice(rules.advice, site.name);
        let is_out_of_sight = site.schema.is_some_and(|schema| {
            let names = &self.dialect.names;
            names.reaches_other_databases && names.default_schema.as_deref() != Some(schema)
                || self.dialect.system.has_table(None, schema)
        });
        if is_out_of_sight || !rules.are_all_known && advice.is_none() {
            let message = format!("The function {name} is not known, so its call is not checked.");
            return Err(Refusal { severity: Severity::Unchecked, ..message.into() });
        }
        let version = self.dialect.syntax.version;
        let mut message = match elsewhere.first() {
            Some(Listed { since: Some(since), .. }) if version < parse_version(since) => {
                format!("There is no function {name} before version {since}.")
            }
            _ => format!("There is no function {name}{}.", rules.caveat),
        };
        let mut offers = Vec::new();
        match advice {
            Some(advice) => message += &format!(" Write {advice}."),
            None if elsewhere.is_empty() => offers = self.nearest_functions(site.name),
            None => {}
        }
        Err(Refusal { offers, ..message.into() })
    }

    fn nearest_functions(&self, wanted: &str) -> Vec<String> {
        let mut known = self.schema.nearest_functions(wanted);
        // The others are operators.
        known.retain(|name| name.contains(char::is_alphabetic));
        let listed = listed::names(self.dialect.functions.lists, self.dialect.syntax.version);
        let names: Vec<&str> = listed.into_iter().chain(known.iter().map(String::as_str)).collect();
        let nearest = Likeness::to(wanted).nearest(names.iter().copied(), MAX_SUGGESTIONS);
        let mut offers: Vec<_> = nearest.into_iter().map(|at| names[at].to_owned()).collect();
        offers.dedup_by(|a, b| a.eq_ignore_ascii_case(b));
        offers
    }
}

fn signature(routine: Routine, schema: Option<&str>) -> Signature {
    let returns = routine.returns.unwrap_or_default();
    let mut signature = Signature {
        name: routine.name,
        schema: schema.unwrap_or_default().to_owned(),
        kind: if routine.kind == AGGREGATE { AGGREGATE } else { FUNCTION }.to_owned(),
        returns_set: returns.starts_with("SETOF ") || returns.starts_with("TABLE("),
        returns: returns.trim_start_matches("SETOF ").to_owned(),
        ..Signature::default()
    };
    for parameter in routine.parameters {
        let data_type = parameter.data_type.trim_start_matches("VARIADIC ").to_owned();
        signature.variadic |= data_type != parameter.data_type;
        signature.defaults += u32::from(parameter.has_default);
        let member = Member { name: parameter.name.unwrap_or_default(), data_type };
        signature.inputs.extend(parameter.is_input.then(|| member.clone()));
        signature.outputs.extend(parameter.is_output.then_some(member));
    }
    signature
}

/// How many arguments a signature takes.
pub(super) fn counts(signature: &Signature) -> RangeInclusive<usize> {
    let declared = signature.inputs.len();
    let most = if signature.variadic { usize::MAX } else { declared };
    declared.saturating_sub(signature.defaults as usize)..=most
}

pub(super) fn wrong_count(
    site: &CallSite<'_>,
    forms: impl Iterator<Item = RangeInclusive<usize>>,
) -> Refusal {
    let mut forms: Vec<_> = forms.map(RangeInclusive::into_inner).collect();
    forms.sort_unstable();
    forms.dedup();
    let spelled = forms.iter().map(|form| match *form {
        (least, usize::MAX) => format!("{least} or more"),
        (least, most) if least == most => least.to_string(),
        (least, most) => format!("{least} to {most}"),
    });
    let (name, given) = (site.name, site.arguments.len());
    let counts = spelled.collect::<Vec<_>>().join(" or ");
    let noun = if counts == "1" { "argument" } else { "arguments" };
    format!("The function {name} takes {counts} {noun}, and is given {given}.").into()
}
