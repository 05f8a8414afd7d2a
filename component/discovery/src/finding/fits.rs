//! How well each table could be what a word or an entity stands for.

use super::matching::{Matched, Matcher, Naming};

/// How well a title fits that has the words among many others, where one that is all theirs has 1.
const PARTLY: f32 = 0.2;
/// How well a table fits that only mentions the words.
const UNNAMED: f32 = 0.4;
/// What is left where a title lacks the name's last word, which says what the thing is: `order` is
/// no "order line", though it has a column that counts lines.
const HEADLESS: f32 = 0.7;
/// What is left of a fit for each name of the entity before its own.
const LATER: f32 = 0.9;

/// By table, from 0 to 1.
type Fits = Vec<f32>;

/// For the word in one place of a question, whose other words may spell the rest of a title.
pub fn of_word(question: &Matched, place: usize, ids: usize) -> Fits {
    let mut fits = vec![0.0_f32; ids];
    for naming in &question.namings {
        if let Some(fit) = fits.get_mut(naming.table) {
            *fit = fit.max(naming.likeness(place) * of_title(naming));
        }
    }
    fits
}

/// For each entity, given its names. A table counts less for one where it fits another better:
/// `order_line` is not the table of "order" as well.
pub fn of_entities(entities: &[Vec<Matched>], matcher: &Matcher) -> Vec<Fits> {
    let mut all: Vec<Fits> = entities.iter().map(|names| of_entity(names, matcher)).collect();
    for table in 0..matcher.ids {
        let best = all.iter().map(|fits| fits[table]).fold(f32::MIN_POSITIVE, f32::max);
        all.iter_mut().for_each(|fits| fits[table] *= fits[table] / best);
    }
    all
}

fn of_entity(names: &[Matched], matcher: &Matcher) -> Fits {
    let mut fits = vec![0.0_f32; matcher.ids];
    for (name, place) in names.iter().zip(0..) {
        let later = LATER.powi(place);
        let own = of_name(name, matcher);
        fits.iter_mut().zip(own).for_each(|(fit, own)| *fit = fit.max(own * later));
    }
    fits
}

/// A table fits a name by how much of the name it has, in a title or else in its columns, and by
/// how much of that title the name spells.
fn of_name(Matched { words, namings }: &Matched, matcher: &Matcher) -> Fits {
    let mentions: Vec<_> =
        words.iter().map(|word| matcher.mentions(word, |it| it.likeness)).collect();
    let found = |table: usize, title: Option<&Naming>| {
        let in_title = |place| title.map_or(0.0, |it| it.likeness(place));
        let each = mentions.iter().enumerate().map(|(place, it)| it[table].max(in_title(place)));
        each.sum::<f32>() / words.len() as f32
    };
    let mut fits: Fits = (0..matcher.ids).map(|table| UNNAMED * found(table, None)).collect();
    for naming in namings {
        if let Some(fit) = fits.get_mut(naming.table) {
            let head = if naming.likeness(words.len() - 1) > 0.0 { 1.0 } else { HEADLESS };
            *fit = fit.max(head * of_title(naming) * found(naming.table, Some(naming)));
        }
    }
    fits
}

fn of_title(naming: &Naming) -> f32 {
    naming.sureness * (PARTLY + (1.0 - PARTLY) * naming.coverage.powf(1.5))
}
