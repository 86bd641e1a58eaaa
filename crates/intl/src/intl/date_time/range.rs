//! Ranges of dates, which show what their ends share only once.
//!
//! <https://unicode.org/reports/tr35/tr35-dates.html#intervalFormats>

use super::format::{Moment, Writer};
use super::generator::Generator;
use super::pattern::{Field, Item, Pattern, Skeleton, Symbol};
use crate::intl::parts::{Parts, RANGE_ENDS, SHARED};

/// <https://tc39.es/ecma402/#sec-partitiondatetimerangepattern>
pub fn format(writer: &Writer, pattern: &Pattern, ends: [&Moment; 2]) -> Parts {
    let (generator, shown) = (&writer.generator, pattern.skeleton());
    let Some(difference) = largest_difference(shown, ends) else {
        return writer.format(pattern, ends[0]).noted(SHARED);
    };
    let mut wanted = writer.calendar.request_for(shown);
    // As in V8, a range pads no hour of twelve, and within one day it names the zone briefly.
    let is_unpadded = |hour: &&mut Symbol| b"hK".contains(&hour.letter);
    wanted[Field::Hour].iter_mut().filter(is_unpadded).for_each(|hour| hour.length = 1);
    wanted[Field::Zone].iter_mut().filter(|_| !difference.is_date()).for_each(|zone| zone.length = 1);
    let best =
        |skeleton| generator.best(skeleton).with_hour_letter(shown[Field::Hour].map_or(b'H', |hour| hour.letter));
    let side_by_side = |pattern: &Pattern| {
        let [start, end] = [0, 1].map(|index| writer.format(pattern, ends[index]).noted(RANGE_ENDS[index]));
        Parts::interpolate(generator.text("fallback"), [&start, &end])
    };
    let range = |skeleton| match interval_pattern(generator, skeleton, difference)
        .filter(|_| writer.calendar.has_eras() || !difference.is_date())
    {
        Some(interval) => format_interval(writer, &interval, ends),
        None => side_by_side(&best(skeleton)),
    };

    let (date, time) = (wanted.only(Field::is_date), wanted.only(|field| !field.is_date()));
    let parts = if !difference.is_date() && date.is_empty() {
        range(time)
    } else if time.is_empty() && !date.has(Field::Day) && !date.has(Field::Year) {
        range(date)
    } else if !difference.is_date() {
        let glue = generator.text("glue").replace('\'', "");
        Parts::interpolate(&glue, [&range(time), &writer.format(&best(date), ends[0])])
    } else {
        // The fields from the one that differs down to the smallest that is shown tell the ends apart.
        let smallest = if time.is_empty() { date.fields().next_back().unwrap_or(Field::Day) } else { Field::Day };
        let largest = if date.is_empty() { Field::Year } else { difference };
        let needed = Skeleton::parse("GyMd").only(|field| (largest.min(difference)..=smallest).contains(&field));
        if time.is_empty() { range(date.or(needed)) } else { side_by_side(&best(wanted.or(needed))) }
    };
    parts.noted(SHARED)
}

/// `None` if the ends differ only in what is too small to show.
fn largest_difference(shown: Skeleton, [start, end]: [&Moment; 2]) -> Option<Field> {
    let era = |moment: &Moment| moment.year.era().map(|year| year.era);
    let unit = shown[Field::Fraction].map_or(1, |fraction| 10_u16.pow(3 - u32::from(fraction.length.min(3))));
    let differences = [
        (Field::Era, era(start) != era(end)),
        (Field::Year, start.year.extended_year() != end.year.extended_year()),
        (Field::Month, start.month.ordinal != end.month.ordinal),
        (Field::Day, start.day != end.day),
        (Field::DayPeriod, start.hour / 12 != end.hour / 12),
        (Field::Hour, start.hour != end.hour),
        (Field::Minute, start.minute != end.minute),
        (Field::Second, start.second != end.second),
        (Field::Fraction, start.millisecond / unit != end.millisecond / unit),
    ];
    let smallest = match shown.fields().rfind(|&field| field != Field::Zone)? {
        Field::Weekday => Field::Day,
        field => field,
    };
    differences.into_iter().find(|&(field, differs)| differs && field <= smallest).map(|(field, _)| field)
}

/// The locale's pattern for a range with exactly these fields, if it has one.
fn interval_pattern(generator: &Generator, wanted: Skeleton, difference: Field) -> Option<Pattern> {
    let mut key = wanted;
    key[Field::DayPeriod].take_if(|period| period.letter != b'B');
    key[Field::Zone] = key[Field::Zone].map(|_| Symbol::new(b'v', 1));
    key[Field::Minute] = key[Field::Minute].map(|_| Symbol::new(b'm', 1));
    key[Field::Hour] =
        key[Field::Hour].map(|hour| Symbol::new(if b"hK".contains(&hour.letter) { b'h' } else { b'H' }, 1));

    let rows = generator.table.under(&[generator.section, "interval"]).filter_map(|(path, pattern)| {
        let (skeleton, letter) = path.split_once('/')?;
        let (skeleton, field) = (Skeleton::parse(skeleton), Symbol::new(*letter.as_bytes().first()?, 1).field()?);
        let serves = field == difference || (field, difference) == (Field::Hour, Field::DayPeriod);
        (serves && skeleton.fields().eq(key.fields())).then_some((skeleton, field, pattern))
    });
    let (listed, _, pattern) = rows.min_by_key(|&(skeleton, field, _)| (key.distance(skeleton), field))?;
    let mut pattern = Pattern::parse(pattern);
    for symbol in pattern.symbols_mut() {
        let Some((field, request)) = symbol.field().and_then(|field| Some((field, wanted[field]?))) else { continue };
        match field {
            Field::Zone => *symbol = request,
            Field::Hour => symbol.letter = request.letter,
            _ if symbol.is_numeric() && field != Field::Year => {}
            _ if listed[field].is_none_or(|it| it.length == symbol.length) => {
                symbol.length = symbol.length.max(request.length)
            }
            _ => {}
        }
    }
    Some(pattern)
}

/// The end's half of the pattern begins where a field first repeats. What is not repeated is shared.
fn format_interval(writer: &Writer, pattern: &Pattern, ends: [&Moment; 2]) -> Parts {
    let fields: Vec<_> =
        pattern.0.iter().map(|item| if let Item::Symbol(symbol) = item { symbol.field() } else { None }).collect();
    let repeats = |index: usize, others: &[Option<Field>]| fields[index].is_some() && others.contains(&fields[index]);
    let middle = (0..fields.len()).find(|&index| repeats(index, &fields[..index])).unwrap_or(fields.len());
    let spans = [(0..middle, &fields[middle..]), (middle..fields.len(), &fields[..middle])].map(|(half, others)| {
        let mut repeated = half.filter(|&index| repeats(index, others));
        repeated.next().map(|first| first..=repeated.next_back().unwrap_or(first))
    });
    let mut parts = Parts::default();
    for (index, item) in pattern.0.iter().enumerate() {
        let end = usize::from(index >= middle);
        let note = if spans[end].as_ref().is_some_and(|span| span.contains(&index)) { RANGE_ENDS[end] } else { "" };
        writer.write(&mut parts, pattern, item, ends[end], note);
    }
    parts
}
