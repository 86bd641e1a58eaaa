const local = +new Date(2017, 1, 9, 14, 5);
for (const text of ["2017/2/9 14:05", "2/9/17, 2:05 PM", "Thursday, 09-February-2017 14:05 (a (nested) comment)"]) {
  assertEqual(Date.parse(text), local);
}
for (const text of ["Feb 9 2017 06:05 PST", "2017-02-09 19:35:00+05:30", "9 Feb 2017 13:05:00.000 GMT-0100"]) {
  assertEqual(Date.parse(text), Date.UTC(2017, 1, 9, 14, 5));
}
for (const text of ["", "9 Feb 2017 noon", "2017-13-01", "2017-02-09T24:00:01", "2/9/2017 13:00 PM"]) {
  assertEqual(Date.parse(text), NaN);
}
