measure('PlainDate arithmetic', (n) => {
  const start = new Temporal.PlainDate(2020, 1, 1);
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (start.until(start.add({ days: i })).days === i) count++;
    return count;
  };
}, [10, 1000]);

measure('print and parse', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) {
      const text = Temporal.Instant.fromEpochMilliseconds(i * 1e7).toString();
      if (Temporal.Instant.from(text).epochMilliseconds === i * 1e7) count++;
    }
    return count;
  };
}, [10, 1000]);

measure('ZonedDateTime', (n) => {
  const noon = Temporal.ZonedDateTime.from('2020-01-01T12:00[Europe/Paris]');
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (noon.add({ days: i }).hour === 12) count++;
    return count;
  };
}, [10, 1000]);

measure('Duration', (n) => {
  return () => {
    let count = 0;
    for (let i = 0; i < n; i++) if (Temporal.Duration.from({ minutes: i * 60 }).round({ largestUnit: 'hour' }).hours === i) count++;
    return count;
  };
}, [10, 1000]);

// Not every engine has it.
if (!globalThis.Temporal) cases.length = 0;
