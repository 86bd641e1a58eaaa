assertEqual(String(Temporal.PlainDate.from({ year: 2024, month: 1e300, day: 257 })), "2024-12-31");
assertEqual(String(Temporal.PlainTime.from({ hour: -256, minute: 256, nanosecond: 65536 })), "00:59:00.000000999");
assertThrows(RangeError, () => Temporal.PlainTime.from({ hour: -256 }, { overflow: "reject" }));
assertThrows(RangeError, () => new Temporal.PlainDate(2024, 257, 1));
assertThrows(RangeError, () => new Temporal.Instant(1n << 128n));

for (const huge of [2 ** 31, 2 ** 32, 2 ** 63, 1e300].flatMap(number => [number, -number])) {
  for (const calendar of ["iso8601", "gregory", "hebrew", "chinese", "islamic-umalqura"]) {
    assertThrows(RangeError, () => Temporal.PlainDate.from({ year: huge, month: 1, day: 1, calendar }));
    assertThrows(RangeError, () => new Temporal.PlainDate(2024, 1, 1, calendar).add({ months: huge }));
  }
  assertThrows(RangeError, () => Temporal.Duration.from({ days: huge * 1000 }));
}
