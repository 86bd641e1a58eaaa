import("./modules/0.mjs").then(({ sum }) => console.log(sum()));
