const segments = (text, granularity) => Array.from(new Intl.Segmenter('en', { granularity }).segment(text), (it) => it.segment);

// Wherever a window ends, the pieces are those of the passage alone.
const passage = 'It is 3.14, isn\'t it? ภาษาไทยง่ายมาก 日本語の文章です。 🇫🇷🇩🇪 👩‍👩‍👧 e\u0301 etc. and so on!\n';
for (const granularity of ['grapheme', 'word', 'sentence']) {
  assertEqual(segments(passage.repeat(150), granularity), Array(150).fill(segments(passage, granularity)).flat());
}
assertEqual(segments(`a. ${'1 '.repeat(5000)}b`, 'sentence').length, 1);
assertEqual(segments(`${'a'.repeat(10_000)} b`, 'word').length, 3);

const run = '漢字'.repeat(100_000);
assertEqual(new Intl.Segmenter('ja', { granularity: 'word' }).segment(run).containing(199_999).segment, '漢字');

const marks = '\u0301\u0316'.repeat(100_000);
assertEqual(`a${marks}b`.localeCompare(`A${marks}a`), 1);
assertEqual(`a${'\u0301\u0316'.repeat(100)}`.repeat(3).localeCompare(`a${'\u0316\u0301'.repeat(100)}`.repeat(3)), 0);
