measure('parse', (n) => {
  const text = JSON.stringify(records(n));
  return () => JSON.parse(text)[n - 1].id + 1;
});

measure('stringify', (n) => {
  const r = records(n);
  const { length } = JSON.stringify(r);
  return () => JSON.stringify(r).length - length + n;
});

measure('escapes', (n) => {
  const text = 'a"\n'.repeat(n);
  return () => JSON.parse(JSON.stringify(text)).length / 3;
});

// Two cases for a value that is an array of `n` of something.
function bothWays(name, make, indent) {
  measure(`parse ${name}`, (n) => {
    const text = JSON.stringify(make(n), null, indent);
    return () => JSON.parse(text).length;
  }, [10, 10_000]);
  measure(`stringify ${name}`, (n) => {
    const value = make(n);
    const { length } = JSON.stringify(value, null, indent);
    return () => JSON.stringify(value, null, indent).length - length + n;
  }, [10, 10_000]);
}

function users(n) {
  const all = prose(n + 8);
  return random(n).map((id, i) => ({
    id,
    login: all[i],
    email: [all[i], '@', all[i + 1], '.example'].join(''),
    verified: id % 3 === 0,
    manager: id % 5 ? null : id >> 3,
    address: { street: all.slice(i, i + 3).join(' '), postcode: `${id % 99999}`, country: 'NZ' },
    roles: all.slice(i, i + (id & 3)),
    balance: (id % 1e6) / 100,
  }));
}

function paragraphs(n, letters) {
  const all = prose(n + 60, letters);
  return range(n).map((i) => [all.slice(i, i + 40).join(' '), all.slice(i + 40, i + 60).join(' ')].join(i % 4 ? '. ' : '\n'));
}

bothWays('nested records', users);
bothWays('indented records', users, 2);
bothWays('coordinates', (n) => random(n).map((x) => [x / 7e6, -x / 13e6]));
bothWays('integers', (n) => random(n, 1e6));
bothWays('paragraphs', paragraphs);
bothWays('wide paragraphs', (n) => paragraphs(n, 'оеаинтсрвлкмдпуяыь'));

measure('reviver and replacer', (n) => {
  const r = records(n);
  const same = (key, value) => value;
  return () => JSON.parse(JSON.stringify(r, same), same).length;
}, [10, 10_000]);
