//! Receivers and arguments for `Intl` and `Temporal`, at the ends of their ranges.

/// What the methods of each class are called on.
pub const INSTANCES: &[(&str, &str)] = &[
    ("Temporal.Instant", "new Temporal.Instant($N)"),
    ("Temporal.ZonedDateTime", "new Temporal.ZonedDateTime($N, $Z, $C)"),
    ("Temporal.PlainDate", "new Temporal.PlainDate($D, $C)"),
    ("Temporal.PlainDateTime", "new Temporal.PlainDate($D, $C).toPlainDateTime('23:59:59.999999999')"),
    ("Temporal.PlainYearMonth", "new Temporal.PlainDate($D, $C).toPlainYearMonth()"),
    ("Temporal.PlainMonthDay", "new Temporal.PlainDate($D, $C).toPlainMonthDay()"),
    ("Temporal.PlainTime", "new Temporal.PlainTime(23, 59, 59, $s)"),
    ("Temporal.Duration", "Temporal.Duration.from({ $Us: $M, $Us: 0 })"),
    ("Intl.Collator", "new Intl.Collator($L, $O)"),
    ("Intl.DateTimeFormat", "new Intl.DateTimeFormat($L, $O)"),
    (
        "Intl.DisplayNames",
        "new Intl.DisplayNames($L, { type: ['language', 'region', 'currency', 'calendar'][$s % 4] })",
    ),
    ("Intl.DurationFormat", "new Intl.DurationFormat($L, $O)"),
    ("Intl.ListFormat", "new Intl.ListFormat($L, $O)"),
    ("Intl.Locale", "new Intl.Locale($L, $O)"),
    ("Intl.NumberFormat", "new Intl.NumberFormat($L, $O)"),
    ("Intl.PluralRules", "new Intl.PluralRules($L, $O)"),
    ("Intl.RelativeTimeFormat", "new Intl.RelativeTimeFormat($L, $O)"),
    ("Intl.Segmenter", "new Intl.Segmenter($L, $O)"),
];

const ARGUMENTS: &str = "$T; $T; $T; $T; $O; $O; $O; $M; $N; $L; $Z; $C; '$U'; $a; { $Us: $M }; { $Us: $M, $Us: $M };
    { year: $M, month: $s, day: $M, calendar: $C, timeZone: $Z }; { monthCode: 'M05L', day: $M, year: $M, calendar: $C };
    { era: 'bce', eraYear: $M, month: $M, day: 1, calendar: $C }; { $U: $M }; '-271821-04-19T00:00:00.000000001';
    '+275760-09-13T00:00Z[-23:59]'; 'P4294967295Y'; '-PT9007199254740991.999999999S'; ['a', $t]";
const OPTIONS: &str =
    "largestUnit: '$U'; smallestUnit: '$U'; unit: '$U'; roundingIncrement: $M; roundingMode: 'expand';
    relativeTo: $T; overflow: 'reject'; disambiguation: 'earlier'; direction: 'previous'; fractionalSecondDigits: $s;
    timeZone: $Z; calendar: $C; dateStyle: 'full'; timeStyle: 'long'; era: 'long'; month: 'long'; dayPeriod: 'short';
    timeZoneName: 'longGeneric'; numberingSystem: 'hanidec'; style: 'narrow'; style: 'digital'; notation: 'compact';
    style: 'currency', currency: 'JPY'; style: 'unit', unit: 'mile-per-hour'; maximumSignificantDigits: $s;
    minimumFractionDigits: $s; numeric: 'auto'; type: 'ordinal'; granularity: 'word'; style: converting($e, 'long')";
const MAGNITUDES: &str =
    "$s; $s; -1; 13; 366; 5000; -271821; 275760; 1e8; 2 ** 31; -(2 ** 31); 2 ** 32 - 1; 2 ** 53 - 1; 1e25;
    -1e308; 5e-324; NaN";
const NANOSECONDS: &str =
    "0n; -1n; 1711846800n * 10n ** 9n; 1325239200n * 10n ** 9n; 864n * 10n ** 19n; -864n * 10n ** 19n";
const DATES: &str = "2024, 2, 29; 1, 1, 1; -1, 12, 31; 1868, 9, 8; 2101, 1, 28; -271821, 4, 19; 275760, 9, 13";
const ZONES: &str = "'UTC'; 'Europe/London'; 'Pacific/Apia'; 'America/Sao_Paulo'; '+23:59'; '-23:59'";
const CALENDARS: &str =
    "'iso8601'; 'iso8601'; 'gregory'; 'hebrew'; 'chinese'; 'japanese'; 'islamic-umalqura'; 'coptic'; 'persian'";
const UNITS: &str = "year; month; week; day; hour; minute; second; nanosecond";
const LOCALES: &str =
    "'en'; 'ja-u-ca-japanese'; 'ar-EG'; 'de-u-co-phonebk-kn'; 'zh-Hant-u-ca-chinese'; 'hi-u-nu-deva'; 'und'; 'tlh-x-a'";

/// The productions for a capital letter. The lists above separate theirs with semicolons.
pub fn productions(symbol: char) -> Option<Vec<&'static str>> {
    let listed = match symbol {
        'T' => return Some(INSTANCES.iter().filter(|it| it.0.starts_with("Temporal")).map(|it| it.1).collect()),
        'O' => "{}; { $P }; { $P, $P }; { $P, $P, $P }",
        'A' => ARGUMENTS,
        'P' => OPTIONS,
        'M' => MAGNITUDES,
        'N' => NANOSECONDS,
        'D' => DATES,
        'Z' => ZONES,
        'C' => CALENDARS,
        'U' => UNITS,
        'L' => LOCALES,
        _ => return None,
    };
    Some(listed.split(';').map(str::trim).collect())
}
