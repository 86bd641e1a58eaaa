console.log(require("fs").readFileSync(`${__dirname}/100mb.txt`).length);
