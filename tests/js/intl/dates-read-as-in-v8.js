const date = new Date(Date.UTC(2024, 1, 3, 14, 5, 6));
const formatter = (locale, options) => new Intl.DateTimeFormat(locale, { timeZone: "America/New_York", ...options });
const format = (locale, options) => formatter(locale, options).format(date);

assertEqual(date.toLocaleString("en-US", { timeZone: "UTC" }), "2/3/2024, 2:05:06 PM");
assertEqual(format("de"), "3.2.2024");
assertEqual(format("th"), "3/2/2567");
assertEqual(format("es", { year: "numeric", month: "long", day: "numeric" }), "3 de febrero de 2024");
assertEqual(format("en", { dateStyle: "long", timeStyle: "long" }), "February 3, 2024 at 9:05:06 AM EST");
assertEqual(format("en", { timeStyle: "short", hour12: false }), "09:05");
assertEqual(format("en", { hour: "numeric", dayPeriod: "long" }), "9 in the morning");
assertEqual(format("fr", { timeStyle: "long" }), "09:05:06 UTC\u22125");
assertEqual(format("ja-u-ca-japanese", { dateStyle: "long" }), "令和6年2月3日");
assertEqual(formatter("en", { dateStyle: "medium" }).formatRange(date, +date + 3 * 864e5), "Feb 3\u2009–\u20096, 2024");
