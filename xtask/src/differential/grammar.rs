//! Text from productions, in which `$` and a letter stand for another, and `$$` for a dollar sign.

const DEEPEST: usize = 6;

pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

pub trait Grammar {
    /// A production for a letter, which is to be a short one if it `is_deep`. With none, the letter stays as it is.
    fn choose(&self, symbol: char, is_deep: bool, random: &mut Random) -> Option<String>;

    fn expand(&self, production: &str, depth: usize, random: &mut Random) -> String {
        let (mut text, mut rest) = (String::new(), production.chars());
        while let Some(character) = rest.next() {
            match (character == '$').then(|| rest.next()).flatten() {
                None | Some('$') => text.push(character),
                Some(symbol) => match self.choose(symbol, random.below(DEEPEST) < depth, random) {
                    Some(inner) => text += &self.expand(&inner, depth + 1, random),
                    None => text.extend(['$', symbol]),
                },
            }
        }
        text
    }
}
