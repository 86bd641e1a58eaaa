//! Numbers as text. <https://unicode.org/reports/tr35/tr35-numbers.html#Number_Format_Patterns>

use fixed_decimal::{Decimal, Sign};
use icu_plurals::{PluralOperands, PluralRuleType};

use super::notation::{Notation, Scale, Scaled};
use super::settings::{CurrencyDisplay, CurrencySign, Grouping, Settings, SignDisplay, Style};
use super::symbols::{NumberingSystem, Symbols};
use super::value::Number;
use super::{currency, unit};
use crate::intl::locale::negotiation::Resolved;
use crate::intl::options::{Choice, Width};
use crate::intl::parts::{LITERAL, Parts, RANGE_ENDS, SHARED};
use crate::intl::plural::{self, Rules};

/// A pattern's prefix, digits and suffix.
fn split(pattern: &str) -> (&str, &str, &str) {
    let start = pattern.find(['#', '0']).unwrap_or(pattern.len());
    let end = pattern.rfind(['#', '0']).map_or(start, |last| last + 1);
    (&pattern[..start], &pattern[start..end], &pattern[end..])
}

/// A formatted number, without the name of its unit or currency.
struct Pieces {
    prefix: Parts,
    body: Parts,
    suffix: Parts,
    operands: PluralOperands,
}

impl Pieces {
    fn joined(&self) -> Parts {
        let mut parts = self.prefix.clone();
        parts.append(&self.body, "");
        parts.append(&self.suffix, "");
        parts
    }
}

pub struct Formatter {
    pub locale: Resolved,
    pub settings: Settings,
    pub symbols: Symbols,
    pub plurals: Rules,
    scale: Scale,
    pattern: &'static str,
    /// The sizes of the last group of digits and of the others, and how many digits it takes to group at all.
    groups: Option<[i16; 3]>,
    /// What `¤` in a pattern stands for.
    currency_symbol: String,
    /// A unit whose name goes around the number.
    unit: Option<(String, Width)>,
}

impl Formatter {
    pub fn new(locale: Resolved, system: NumberingSystem, settings: Settings) -> Self {
        let (table, is_compact) = (locale.table(), settings.notation == Notation::Compact);
        let (mut currency_symbol, mut unit, mut compact) = (String::new(), None, settings.compact_display.name());
        let pattern = match &settings.style {
            Style::Decimal | Style::Currency { display: CurrencyDisplay::Name, .. } => "decimal",
            Style::Currency { code, display, sign } => {
                let symbol = currency::symbol(&locale, code, *display == CurrencyDisplay::NarrowSymbol);
                currency_symbol = symbol.filter(|_| *display != CurrencyDisplay::Code).unwrap_or(code).into();
                compact = "currency";
                if *sign == CurrencySign::Accounting { "accounting" } else { "currency" }
            }
            // A compact pattern takes the place of the one that has the percent sign.
            Style::Percent if is_compact => {
                unit = Some(("percent".into(), Width::Short));
                "decimal"
            }
            Style::Percent => "percent",
            Style::Unit { unit, width } if unit == "percent" && *width != Width::Long && !is_compact => "percent",
            Style::Unit { unit: name, width } => {
                unit = Some((name.clone(), *width));
                "decimal"
            }
        };
        let pattern = system.find(table, pattern).unwrap_or("#,##0");
        let groups = settings.grouping.map(|grouping| {
            let digits = split(pattern.split(';').next().unwrap_or(pattern)).1;
            let sizes: Vec<_> = digits.split('.').take(1).flat_map(|it| it.split(',').skip(1)).map(str::len).collect();
            let (last, other) = (*sizes.last().unwrap_or(&3) as i16, *sizes.first().unwrap_or(&3) as i16);
            let usual = table.text(&["number/minimumGrouping"]).parse().unwrap_or(1);
            let leading = match grouping {
                Grouping::Always => 1,
                Grouping::Auto => usual,
                Grouping::Min2 => usual.max(2),
            };
            [last, other, last + leading]
        });
        Self {
            symbols: Symbols::new(table, system, matches!(settings.style, Style::Currency { .. })),
            plurals: plural::rules(&locale, PluralRuleType::Cardinal),
            scale: Scale::new(settings.notation, table, system.name, compact),
            locale,
            settings,
            pattern,
            groups,
            currency_symbol,
            unit,
        }
    }

    /// <https://tc39.es/ecma402/#sec-partitionnumberpattern>
    pub fn format(&self, number: Number) -> Parts {
        let pieces = self.pieces(number, false);
        self.with_name(pieces.joined(), pieces.operands, None)
    }

    pub fn format_with_operands(&self, decimal: Decimal) -> (Parts, PluralOperands) {
        let pieces = self.pieces(Number::Finite(decimal), false);
        (pieces.joined(), pieces.operands)
    }

    /// Affixes are shared where ICU shares them. <https://tc39.es/ecma402/#sec-partitionnumberrangepattern>
    pub fn format_range(&self, ends: [Number; 2]) -> Parts {
        let [start, end] = ends.clone().map(|number| self.pieces(number, false));
        if start.joined() == end.joined() {
            let [number, _] = ends;
            return self.with_name(self.pieces(number, true).joined(), start.operands, None).noted(SHARED);
        }
        let affix_length = start.prefix.text().chars().chain(start.suffix.text().chars()).count();
        let shares_affixes = affix_length > 1 && (&start.prefix, &start.suffix) == (&end.prefix, &end.suffix);
        let has_exponent = matches!(self.scale.notation, Notation::Scientific | Notation::Engineering);

        let mut pattern = self.symbols.system.find(self.locale.table(), "range").unwrap_or("{0}–{1}").to_owned();
        if (has_exponent || (affix_length > 0 && !shares_affixes)) && !pattern.contains(char::is_whitespace) {
            pattern = pattern.replace("{0}", "{0} ").replace("{1}", " {1}");
        }
        let side =
            |pieces: &Pieces, note| if shares_affixes { pieces.body.noted(note) } else { pieces.joined().noted(note) };
        let body = Parts::interpolate(&pattern, [&side(&start, RANGE_ENDS[0]), &side(&end, RANGE_ENDS[1])]);
        let first = start.operands;
        let range = if shares_affixes { Pieces { body, ..start }.joined() } else { body };
        self.with_name(range, end.operands, Some(first)).noted(SHARED)
    }

    fn with_name(&self, amount: Parts, count: PluralOperands, range_start: Option<PluralOperands>) -> Parts {
        let rules = self.plurals.rules();
        if let Style::Currency { code, display: CurrencyDisplay::Name, .. } = &self.settings.style {
            return currency::with_name(&self.locale, code, &amount, count, rules);
        }
        let Some((unit, width)) = &self.unit else { return amount };
        let category = range_start.map_or(rules.category_for(count), |it| self.plurals.category_for_range(it, count));
        unit::with_name(self.locale.table(), unit, *width, &amount, plural::name(category))
    }

    fn pieces(&self, number: Number, is_approximate: bool) -> Pieces {
        let (mut body, mut compact_pattern) = (Parts::default(), None);
        // A number that is not finite takes the plural form of a large one.
        let mut operands = PluralOperands::from_significand_and_exponent(&1_000_050_u32.into(), 0);
        let (is_negative, is_zero) = match number {
            Number::NaN => {
                body.push("nan", self.symbols.nan);
                (false, true)
            }
            Number::Infinite { is_negative } => {
                body.push("infinity", self.symbols.infinity);
                (is_negative, false)
            }
            Number::Finite(mut decimal) => {
                decimal.multiply_pow10(if matches!(self.settings.style, Style::Percent) { 2 } else { 0 });
                let scaled = self.scale.apply(&self.settings.digits, decimal);
                (operands, compact_pattern) = (scaled.operands(), self.compact_pattern(&scaled));
                if compact_pattern.is_none_or(|pattern| pattern.contains('0')) {
                    self.write_digits(&mut body, &scaled);
                }
                (scaled.significand.sign == Sign::Negative, scaled.significand.is_zero())
            }
        };
        let sign = match self.settings.sign_display {
            SignDisplay::Never => Sign::None,
            SignDisplay::ExceptZero | SignDisplay::Negative if is_zero => Sign::None,
            _ if is_negative => Sign::Negative,
            SignDisplay::Always | SignDisplay::ExceptZero => Sign::Positive,
            SignDisplay::Auto | SignDisplay::Negative => Sign::None,
        };

        let pattern = compact_pattern.unwrap_or(self.pattern);
        let (positive, negative) = pattern.split_once(';').unwrap_or((pattern, ""));
        let is_marked = sign != Sign::None || is_approximate;
        let uses_negative =
            if sign == Sign::Negative { !negative.is_empty() } else { is_marked && negative.contains('-') };
        let (before, _, after) = split(if uses_negative { negative } else { positive });
        let affix = Affix { formatter: self, sign, is_approximate, is_compact: compact_pattern.is_some() };
        let (mut prefix, mut suffix) = (Parts::default(), Parts::default());
        let space = |is_currency: bool, symbol_edge: Option<char>, body_edge: Option<char>| {
            let is_digit = body_edge.is_some_and(|edge| self.symbols.system.digits.contains(&edge));
            if is_currency && is_digit && symbol_edge.is_some_and(currency::needs_space) { "\u{a0}" } else { "" }
        };
        affix.write(&mut prefix, if is_marked && !uses_negative { "-" } else { "" });
        affix.write(&mut prefix, before);
        prefix.push(
            LITERAL,
            space(before.ends_with('¤'), self.currency_symbol.chars().last(), body.text().chars().next()),
        );
        suffix.push(
            LITERAL,
            space(after.starts_with('¤'), self.currency_symbol.chars().next(), body.text().chars().last()),
        );
        affix.write(&mut suffix, after);
        Pieces { prefix, body, suffix, operands }
    }

    fn compact_pattern(&self, scaled: &Scaled) -> Option<&'static str> {
        let significand = (self.scale.notation == Notation::Compact).then_some(&scaled.significand)?;
        let category = plural::name(self.plurals.rules().category_for(significand));
        let exact = if significand.to_string() == "1" { "1" } else { category };
        self.scale.pattern(scaled, [exact, category, "other"])
    }

    fn write_digits(&self, parts: &mut Parts, Scaled { significand, exponent }: &Scaled) {
        let (magnitudes, system) = (significand.magnitude_range(), &self.symbols.system);
        let groups = self.groups.filter(|&[.., least]| magnitudes.end() + 1 >= least);
        for magnitude in magnitudes.rev() {
            if magnitude == -1 {
                parts.push("decimal", self.symbols.decimal);
            }
            let digit = system.digits[usize::from(significand.digit_at(magnitude))];
            parts.push(if magnitude < 0 { "fraction" } else { "integer" }, digit.encode_utf8(&mut [0; 4]));
            if groups.is_some_and(|[last, other, _]| magnitude >= last && (magnitude - last) % other == 0) {
                parts.push("group", self.symbols.group);
            }
        }
        if matches!(self.scale.notation, Notation::Scientific | Notation::Engineering) {
            parts.push("exponentSeparator", self.symbols.exponential);
            parts.push_trimmed("exponentMinusSign", if *exponent < 0 { self.symbols.minus } else { "" });
            parts.push("exponentInteger", &system.localize(&exponent.abs().to_string()));
        }
    }
}

/// What the symbols in a pattern's prefix and suffix stand for.
struct Affix<'a> {
    formatter: &'a Formatter,
    sign: Sign,
    is_approximate: bool,
    is_compact: bool,
}

impl Affix<'_> {
    fn write(&self, parts: &mut Parts, pattern: &str) {
        let Formatter { symbols, settings, currency_symbol, .. } = self.formatter;
        let (mut text, mut is_quoted) = (String::new(), false);
        let text_kind = if self.is_compact { "compact" } else { LITERAL };
        for character in pattern.chars() {
            if character == '\'' {
                is_quoted = !is_quoted;
                continue;
            }
            if is_quoted || !matches!(character, '¤' | '%' | '-') {
                text.push(character);
                continue;
            }
            parts.push_trimmed(text_kind, &std::mem::take(&mut text));
            match character {
                '¤' => parts.push_trimmed("currency", currency_symbol),
                '%' if matches!(settings.style, Style::Percent) => parts.push_trimmed("percentSign", symbols.percent),
                '%' => parts.push_trimmed("unit", symbols.percent),
                _ => {
                    parts.push_trimmed(
                        "approximatelySign",
                        if self.is_approximate { symbols.approximately } else { "" },
                    );
                    match self.sign {
                        Sign::None => {}
                        Sign::Negative => parts.push_trimmed("minusSign", symbols.minus),
                        Sign::Positive => parts.push_trimmed("plusSign", symbols.plus),
                    }
                }
            }
        }
        parts.push_trimmed(text_kind, &text);
    }
}
