//! Native code and the interpreter agree on generated patterns, in both input widths.

use smallblock_properties::regexp;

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

    fn text(&mut self) -> String {
        // The last two stand for the halves of the emoji.
        let units: Vec<char> = "aabbcde\n 1AKéÿσΣ\u{212A}\u{E03D}\u{E600}".chars().collect();
        let variety = [4, 7, 14, units.len()][self.below(4)];
        let text: String = (0..self.below(8)).map(|_| units[self.below(variety)]).collect();
        if self.below(8) == 0 { text + "😀" } else { text }
    }
}

#[test]
fn tiers_and_widths_agree() {
    let mut generator = Generator(1);
    let mut matches = 0;
    for _ in 0..4000 {
        let mut fields = vec![generator.pick("g g i m s u iu msv y iuy").into(), generator.disjunction(2)];
        fields.extend((0..8).map(|_| generator.text()));
        matches += usize::from(regexp::check(fields.join("\t").as_bytes()));
    }
    assert!(matches > 2000, "only {matches} patterns matched");
}
