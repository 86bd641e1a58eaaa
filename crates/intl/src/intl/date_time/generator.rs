//! Finds a locale's pattern for any set of fields.
//!
//! <https://unicode.org/reports/tr35/tr35-dates.html#Matching_Skeletons>

use std::cmp::Reverse;

use icu_datetime::provider::packed_pattern::PackedPatternsBuilder;

use super::calendar::Calendar;
use super::pattern::{Field, Item, Pattern, Skeleton, Symbol};
use crate::intl::data::Table;
use crate::intl::locale::negotiation::Resolved;
use crate::intl::options::{Choice, choices};

choices! {
    pub Style { Full = "full", Long = "long", Medium = "medium", Short = "short" }
}

/// ICU4X's sets of fields that have a year, and the skeletons that their long, medium and short patterns serve.
const OWN_PATTERNS: [(&str, [&str; 3]); 4] = [
    ("ym0de", ["yMMMMEEEEd", "yMMMEd", "yMEd"]),
    ("ym0d", ["yMMMMd", "yMMMd", "yMd"]),
    ("ym0", ["yMMMM", "yMMM", "yM"]),
    ("y", ["y"; 3]),
];

struct Candidate {
    skeleton: Skeleton,
    pattern: String,
    /// Whether the locale lists the pattern for this skeleton, and so chose any lengths in it that differ.
    is_listed: bool,
}

pub struct Generator {
    pub table: &'static Table,
    /// Where in the table the calendar's patterns are.
    pub section: &'static str,
    decimal_separator: &'static str,
    date_styles: [String; 4],
    candidates: Vec<Candidate>,
    has_eras: bool,
}

impl Generator {
    pub fn new(locale: &Resolved, calendar: &Calendar, decimal_separator: &'static str) -> Self {
        let (table, section) = (locale.table(), calendar.section());
        let style = |kind, index: usize| table.text(&[section, kind, Style::ALL[index].name()]).to_owned();
        let own = |fields| calendar.patterns(&locale.data_locale, fields);
        let date_styles = match (own("ym0de"), own("ym0d")) {
            (Some(full), Some(PackedPatternsBuilder { standard, .. })) => {
                [full.standard.long, standard.long, standard.medium, standard.short].map(|it| it.other().to_string())
            }
            _ => std::array::from_fn(|index| style("date", index)),
        };

        let listed = table.under(&[section, "skeleton"]).map(|(skeleton, pattern)| Candidate {
            skeleton: Skeleton::parse(skeleton).with_implied_period(),
            pattern: pattern.into(),
            is_listed: true,
        });
        let mut candidates: Vec<_> =
            listed.filter(|it| section == "gregorian" || !it.skeleton.has(Field::Year)).collect();
        for (packed, skeletons) in OWN_PATTERNS.into_iter().filter_map(|(fields, it)| Some((own(fields)?, it))) {
            for (era, variant) in [("", packed.variant0), ("G", packed.variant1)] {
                let lengths = variant.as_ref().unwrap_or(&packed.standard);
                for (skeleton, pattern) in skeletons.into_iter().zip([&lengths.long, &lengths.medium, &lengths.short]) {
                    let (skeleton, pattern) =
                        (Skeleton::parse(&format!("{era}{skeleton}")), pattern.other().to_string());
                    candidates.push(Candidate { skeleton, pattern, is_listed: true });
                }
            }
        }
        let single_fields = Field::ALL.map(|field| char::from(field.letters()[0]).to_string());
        let styles = date_styles.clone().into_iter().chain((0..4).map(|index| style("time", index)));
        for pattern in styles.chain(single_fields) {
            let skeleton = Pattern::parse(&pattern).skeleton().with_implied_period();
            candidates.push(Candidate { skeleton, pattern, is_listed: false });
        }
        Self { table, section, decimal_separator, date_styles, candidates, has_eras: calendar.has_eras() }
    }

    /// Roughly how many bytes it has allocated.
    pub fn size(&self) -> usize {
        self.candidates.iter().map(|it| size_of::<Candidate>() + it.pattern.len()).sum()
    }

    pub fn text(&self, path: &str) -> &'static str {
        self.table.text(&[self.section, path])
    }

    pub fn date_style(&self, style: Style) -> Pattern {
        Pattern::parse(&self.date_styles[style as usize])
    }

    pub fn time_style(&self, style: Style) -> Pattern {
        Pattern::parse(self.table.text(&[self.section, "time", style.name()]))
    }

    /// `style` is that of the date.
    pub fn join(&self, date: &Pattern, time: &Pattern, style: Style) -> Pattern {
        Pattern::compose(self.table.text(&[self.section, "at", style.name()]), &[time, date])
    }

    pub fn best(&self, mut wanted: Skeleton) -> Pattern {
        if wanted.has(Field::Minute) && wanted.has(Field::Fraction) {
            wanted[Field::Second].get_or_insert(Symbol::new(b's', 1));
        }
        let wanted = wanted.with_implied_period().only(|field| self.has_eras || field != Field::Era);
        let (date, time) = (wanted.only(Field::is_date), wanted.only(|field| !field.is_date()));
        if date.is_empty() || time.is_empty() || self.closest(wanted).skeleton.fields().eq(wanted.fields()) {
            return self.assemble(wanted);
        }
        let style = match wanted[Field::Month].map(|month| month.length) {
            Some(4) if wanted.has(Field::Weekday) => Style::Full,
            Some(4) => Style::Long,
            Some(3) => Style::Medium,
            _ => Style::Short,
        };
        self.join(&self.assemble(date), &self.assemble(time), style)
    }

    /// Each field has a candidate of its own, so the result has some of the fields and no others.
    fn closest(&self, wanted: Skeleton) -> &Candidate {
        let missing = |it: &Candidate| {
            wanted.fields().filter(|&field| !it.skeleton.has(field)).map(|field| 1 << field as u32).sum::<u32>()
        };
        let best = self.candidates.iter().min_by_key(|it| (wanted.distance(it.skeleton), Reverse(missing(it))));
        best.expect("there are always candidates")
    }

    /// The closest pattern, with the fields that it lacks appended.
    fn assemble(&self, wanted: Skeleton) -> Pattern {
        let has_decimals = wanted.has(Field::Second) && wanted.has(Field::Fraction);
        let mut missing = wanted.only(|field| !has_decimals || field != Field::Fraction);
        let mut pattern = Pattern::default();
        while !missing.is_empty() {
            let candidate = self.closest(missing);
            let Some(last) = candidate.skeleton.fields().rfind(|&field| missing.has(field)) else { break };
            let addition = adjust(candidate, wanted);
            pattern = if pattern.0.is_empty() { addition } else { self.append(&pattern, &addition, last) };
            missing = missing.only(|field| !candidate.skeleton.has(field));
        }
        let seconds = pattern.0.iter().position(|item| matches!(item, Item::Symbol(Symbol { letter: b's', .. })));
        if let Some((index, fraction)) = seconds.zip(wanted[Field::Fraction]) {
            pattern.0.splice(index + 1..=index, [Item::Literal(self.decimal_separator.into()), Item::Symbol(fraction)]);
        }
        pattern
    }

    fn append(&self, pattern: &Pattern, addition: &Pattern, field: Field) -> Pattern {
        let (item, name) = match field {
            Field::Era => ("Era", "era"),
            Field::Year => ("Year", "year"),
            Field::Month => ("Month", "month"),
            Field::Weekday => ("Day-Of-Week", "weekday"),
            Field::Day => ("Day", "day"),
            Field::DayPeriod => ("Hour", "dayperiod"),
            Field::Hour => ("Hour", "hour"),
            Field::Minute => ("Minute", "minute"),
            Field::Second | Field::Fraction => ("Second", "second"),
            Field::Zone => ("Timezone", "zone"),
        };
        let name = Pattern(vec![Item::Literal(self.table.text(&["name/field", name]).into())]);
        Pattern::compose(self.table.text(&[self.section, "append", item]), &[pattern, addition, &name])
    }
}

/// Gives a candidate's fields the forms that are wanted, where the locale has not chosen others.
fn adjust(candidate: &Candidate, wanted: Skeleton) -> Pattern {
    let mut pattern = Pattern::parse(&candidate.pattern);
    for symbol in pattern.symbols_mut() {
        let Some((field, request)) = symbol.field().and_then(|field| Some((field, wanted[field]?))) else { continue };
        let is_chosen = candidate.skeleton[field].is_some_and(|listed| {
            candidate.is_listed && (listed.length == request.length || listed.is_numeric() != symbol.is_numeric())
        });
        if !is_chosen && !matches!(field, Field::Minute | Field::Second) && !b"rU".contains(&symbol.letter) {
            symbol.length = request.length;
        }
        if matches!(field, Field::Zone | Field::DayPeriod) {
            symbol.letter = request.letter;
        }
    }
    pattern
}
