//! Native code and the interpreter agree on generated patterns, in both input widths.

use std::sync::atomic::AtomicBool;

use smallblock_regexp::{Captures, Flags, Input, Matcher, Regex};

const ATOMS: &str =
    r"a a b b c d e k ab abc abcde é σ 😀 \ud83d \ude00 . \w \W \d \s [ab] [^a] [a-c] [^] [] \1 \2 \p{L} [^\p{Ll}] \n";
const GROUPS: &str = "( ( ( (?: (?: (?i: (?= (?! (?<= (?<!";
const QUANTIFIERS: &str = "* + ? * + ? *? +? ?? {2} {0,2} {2,} {1,3}?";

struct Generator(u64);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    fn pick(&mut self, choices: &'static str) -> &'static str {
        choices.split(' ').nth(self.below(choices.split(' ').count())).unwrap()
    }

    fn disjunction(&mut self, depth: u32) -> String {
        let count = [1, 1, 2, 2, 3, 6][self.below(if depth == 1 { 5 } else { 6 })];
        let mut alternative = |_| (0..self.below(4)).map(|_| self.term(depth)).collect::<String>();
        (0..count).map(&mut alternative).collect::<Vec<_>>().join("|")
    }

    fn term(&mut self, depth: u32) -> String {
        let atom = match self.below(10) {
            0 => return self.pick(r"^ $ \b \B").into(),
            1..4 if depth > 0 => format!("{}{})", self.pick(GROUPS), self.disjunction(depth - 1)),
            _ => self.pick(ATOMS).into(),
        };
        if self.below(3) == 0 { atom + self.pick(QUANTIFIERS) } else { atom }
    }

    fn text(&mut self) -> Vec<u16> {
        let units: Vec<u16> = "aabbcde\n 1AKéÿσΣ\u{212A}😀".encode_utf16().collect();
        let variety = [4, 7, 14, units.len()][self.below(4)];
        let mut text: Vec<u16> = (0..self.below(8)).map(|_| units[self.below(variety)]).collect();
        if self.below(8) == 0 {
            text.extend("😀".encode_utf16());
        }
        text
    }
}

#[test]
fn tiers_and_widths_agree() {
    let mut generator = Generator(1);
    let (mut native, mut portable) = (Matcher::new(true), Matcher::new(false));
    let mut matches = 0;
    for _ in 0..4000 {
        let pattern: Vec<u16> = generator.disjunction(2).encode_utf16().collect();
        let flags = Flags::parse(generator.pick("g g i m s u iu msv")).unwrap();
        let Ok(regex) = Regex::new(&pattern, flags) else { continue };
        let run = |matcher: &mut Matcher, input: Input, start, sticky| {
            let mut captures = Captures::default();
            let is_found = matcher.exec(&regex, input, start, sticky, &mut captures, &AtomicBool::new(false)).unwrap();
            is_found.then(|| captures.to_vec())
        };
        // A long input makes a pattern warm at once, and the interrupt keeps that search short.
        for input in [Input::Latin1(&[0; 2000]), Input::Utf16(&[0; 2000])] {
            let _ = native.exec(&regex, input, 0, true, &mut Captures::default(), &AtomicBool::new(true));
        }
        for _ in 0..12 {
            let text = generator.text();
            let (start, sticky) = (generator.below(5).saturating_sub(2), generator.below(5) == 0);
            let expected = run(&mut portable, Input::Utf16(&text), start, sticky);
            let narrow: Option<Vec<u8>> = text.iter().map(|&unit| unit.try_into().ok()).collect();
            for input in narrow.as_deref().map(Input::Latin1).into_iter().chain([Input::Utf16(&text)]) {
                for matcher in [&mut native, &mut portable] {
                    assert_eq!(run(matcher, input, start, sticky), expected, "{regex:?} {input:?} {start} {sticky}");
                }
            }
            matches += usize::from(expected.is_some());
        }
    }
    assert!(matches > 10_000, "only {matches} searches matched");
}
