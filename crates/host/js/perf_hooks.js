module.exports = { performance: require("internal/web").performance };
