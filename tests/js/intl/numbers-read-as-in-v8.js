const format = (locale, options, value) => new Intl.NumberFormat(locale, options).format(value);

assertEqual((1234567.891).toLocaleString("de-DE"), "1.234.567,891");
assertEqual((1234567.891).toLocaleString("en-IN"), "12,34,567.891");
assertEqual((1234).toLocaleString("es"), "1234");
assertEqual((10n ** 21n).toLocaleString("en"), "1,000,000,000,000,000,000,000");
assertEqual(format("en", { maximumFractionDigits: 20 }, " 9007199254740993.25 "), "9,007,199,254,740,993.25");
assertEqual(format("en", { style: "currency", currency: "USD", currencySign: "accounting" }, -5), "($5.00)");
assertEqual(format("en", { style: "currency", currency: "CHF" }, 5), "CHF\u00a05.00");
assertEqual(format("fr", { style: "currency", currency: "JPY" }, 5), "5\u00a0JPY");
assertEqual(format("en", { style: "currency", currency: "EUR", currencyDisplay: "name" }, 2), "2.00 euros");
assertEqual(format("en", { notation: "compact" }, 999999), "1M");
assertEqual(format("ja", { notation: "compact" }, 12345), "1.2万");
assertEqual(format("en", { style: "unit", unit: "megabyte-per-second" }, 3), "3 MB/s");
assertEqual(new Intl.NumberFormat("en", { style: "unit", unit: "meter" }).formatRange(3, 5), "3–5 m");
