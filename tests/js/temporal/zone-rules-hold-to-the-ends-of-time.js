const offset = text => Temporal.ZonedDateTime.from(text).offset;
assertEqual(offset("+275760-07-01T12:00[America/New_York]"), "-04:00");
assertEqual(offset("+200000-01-01T12:00[America/New_York]"), "-05:00");
assertEqual(offset("-271821-07-01T12:00[America/New_York]"), "-04:56:02");

const transition = (text, direction) => String(Temporal.ZonedDateTime.from(text).getTimeZoneTransition(direction));
assertEqual(transition("+200024-01-01[Europe/Paris]", "next"), "+200024-03-31T03:00:00+02:00[Europe/Paris]");
assertEqual(transition("+200025-01-01[Europe/Paris]", "previous"), "+200024-10-27T02:00:00+01:00[Europe/Paris]");
assertEqual(transition("+200024-01-01[Asia/Tokyo]", "previous"), "1951-09-09T00:00:00+09:00[Asia/Tokyo]");
assertEqual(transition("+200024-01-01[Asia/Tokyo]", "next"), "null");
assertEqual(transition("-200000-01-01[Asia/Tokyo]", "next"), "1888-01-01T00:00:00+09:00[Asia/Tokyo]");
assertEqual(transition("-200000-01-01[Asia/Tokyo]", "previous"), "null");

// The clocks skip this hour.
assertEqual(Temporal.ZonedDateTime.from("+200024-03-31T02:30[Europe/Paris]").hour, 3);
