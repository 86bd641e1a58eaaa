assertEqual([0.5, 2.5, -2.5].map((x) => x.toFixed(0)), ["1", "3", "-3"]);
assertEqual([0.125, 1.005, 9.95, 99.5].map((x) => x.toPrecision(2)), ["0.13", "1.0", "9.9", "1.0e+2"]);
assertEqual([1.25, 1.45].map((x) => x.toExponential(1)), ["1.3e+0", "1.4e+0"]);
assertEqual([1234.5675, 0.0005, -999.9996].map((x) => x.toLocaleString()), ["1,234.568", "0.001", "-1,000"]);
