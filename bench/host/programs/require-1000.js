console.log(require("./modules/0").sum());
