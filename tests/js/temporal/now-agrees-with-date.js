const date = new Date();
const zoned = date.toTemporalInstant().toZonedDateTimeISO(Temporal.Now.timeZoneId());
assertEqual(zoned.epochMilliseconds, date.getTime());
assertEqual(zoned.hour, date.getHours());
assertEqual(zoned.day, date.getDate());
assertThrows(RangeError, () => new Date(NaN).toTemporalInstant());
