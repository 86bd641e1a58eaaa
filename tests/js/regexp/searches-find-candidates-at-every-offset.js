// The search for candidates works in blocks, of which the last overlaps, and changes its method for long texts.
for (const filler of ['-', 'x', '\u7879']) {
  for (const length of [0, 1, 13, 14, 15, 16, 17, 18, 31, 32, 33, 47, 255, 256, 300]) {
    for (const after of [0, 1, 15, 16, 300]) {
      const text = `${filler.repeat(length)}xyz${filler.repeat(after)}`;
      for (const pattern of [/xyz/, /XYZ/i, /x[yq]z/, /[a-x]yz/]) assertEqual(text.search(pattern), length);
      assertEqual(text.search(/z/), length + 2);
      assertEqual(text.search(/xyy/), -1);
    }
  }
}

// More groups than fit inline, then fewer, and a miss leaves the last match alone.
for (const count of [1, 3, 4, 14, 15, 16, 40, 2]) {
  const match = new RegExp(`${'(a)'.repeat(count)}(b)?`).exec('a'.repeat(count));
  assertEqual(match.join(), `${'a'.repeat(count)},${'a,'.repeat(count)}`);
  assertEqual(/(a)(c)/.test('aab'), false);
  assertEqual(RegExp.$1 + RegExp.lastMatch, 'a'.repeat(count + 1));
}
