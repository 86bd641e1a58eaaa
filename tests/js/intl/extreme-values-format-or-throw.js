for (const notation of ["standard", "scientific", "engineering", "compact"]) {
  const { format } = new Intl.NumberFormat("en", { notation, style: "percent", maximumFractionDigits: 100 });
  for (const value of [Number.MAX_VALUE, Number.MIN_VALUE, 10n ** 29000n, "1e-400", `0.${"7".repeat(40000)}`]) {
    assert(format(value).length > 0);
  }
  assertThrows(RangeError, () => format(10n ** 40000n));
}

for (const calendar of Intl.supportedValuesOf("calendar")) {
  const formatter = new Intl.DateTimeFormat("en", { calendar, dateStyle: "full", timeStyle: "full", timeZone: "-23:59" });
  assert(formatter.formatRange(-8.64e15, 8.64e15).length > 0);
}

assertEqual(new Intl.ListFormat("en").format(["\ud800", "", "b"]), "\ud800, , and b");
assertThrows(RangeError, () => new Intl.DurationFormat().format({ days: 1e300, nanoseconds: 1e300 }));

const text = "one two ".repeat(500);
const segments = new Intl.Segmenter("en", { granularity: "word" }).segment(text);
assertEqual(segments.containing(3997).index, 3996);
assertEqual(Array.from(segments, (it) => it.segment).join(""), text);
