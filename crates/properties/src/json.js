function check(text) {
  assertEqual(JSON.parse(JSON.stringify(text)), text);
  try {
    return checkValue(text);
  } catch (error) {
    if (error instanceof RangeError) return false;
    throw error;
  }
}

function checkValue(text) {
  let value;
  try {
    value = JSON.parse(text);
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
  const canonical = JSON.stringify(value);
  const keep = (key, value) => value;
  assertEqual(JSON.stringify(value, keep), canonical);
  const copies = [JSON.parse(canonical), JSON.parse(JSON.stringify(value, null, 2)), JSON.parse(text, keep)];
  // In a literal, `__proto__` sets the prototype.
  if (!/_|\\u005f/i.test(text)) copies.push((0, eval)(`(${text})`));
  for (const copy of copies) assertEqual(JSON.stringify(copy), canonical);
  return true;
}
