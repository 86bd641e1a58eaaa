// The size is the number of words in the text.
const CYRILLIC = 'оеаинтсрвлкмдпуяыь';

function finding(n, needle, letters) {
  // An optimizer would fold a search of one constant text.
  const texts = [' ', '-'].map((separator) => [...prose(n, letters), needle].join(separator));
  let turn = 0;
  return () => texts[(turn ^= 1)].indexOf(needle) + needle.length - texts[0].length + n;
}

measure('a character', (n) => finding(n, '#'));
measure('a short word', (n) => finding(n, 'the vat'));
measure('a phrase', (n) => finding(n, 'to see the sea is not to sail on it, as they say'));
measure('a phrase in wide text', (n) => finding(n, 'она не знает', CYRILLIC));
measure('a narrow word in wide text', (n) => finding(n, ' the vat', CYRILLIC));

measure('from the end', (n) => {
  const text = ['the vat', ...prose(n)].join(' ');
  return () => text.lastIndexOf('the vat') + n;
});

measure('every occurrence', (n) => {
  const text = ['', ...prose(n)].join(', ');
  return () => {
    let count = 0;
    for (let at = text.indexOf(', '); at >= 0; at = text.indexOf(', ', at + 2)) count++;
    return count;
  };
});

measure('in each line', (n) => {
  const all = prose(n + 12);
  const lines = range(n).map((i) => all.slice(i, i + 12).join(' '));
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (!lines[i].includes('error:')) count++;
    return count;
  };
});

measure('nearly everywhere', (n) => {
  const text = ['a'.repeat(n * 5), 'b'].join('');
  return () => (text.indexOf('aaaaaaaab') + 8) / 5;
});
