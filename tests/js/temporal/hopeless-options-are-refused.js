assertThrows(RangeError, () => new Temporal.PlainTime().round("auto"));
assertThrows(RangeError, () => new Temporal.Duration(1).total({ unit: "auto", relativeTo: "2024-01-01" }));

// Counting lunisolar months over such a span would take hours.
const start = new Temporal.PlainDate(2024, 2, 10, "chinese");
assertThrows(RangeError, () => start.until(start.add({ years: 200000 }), { smallestUnit: "month" }));
assertThrows(RangeError, () => new Temporal.Duration(200000).total({ unit: "month", relativeTo: start }));
assertEqual(start.until(start.add({ years: 200000 }), { largestUnit: "year" }).years, 200000);
assertEqual(start.until(start.add({ years: 19 }), { largestUnit: "month" }).months, 235);
