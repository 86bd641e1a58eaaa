function check(text) {
  const time = Date.parse(text);
  const date = new Date(text);
  assertEqual(date.getTime(), time);
  if (Number.isNaN(time)) return false;
  assertEqual(Number.isInteger(time) && Math.abs(time) <= 8.64e15, true);
  assertEqual(Date.parse(date.toISOString()), time);
  // The loose formats read a year below 100 as a recent one, or as a day.
  if (date.getUTCFullYear() >= 100) assertEqual(Date.parse(date.toUTCString()), time - date.getUTCMilliseconds());
  return true;
}
