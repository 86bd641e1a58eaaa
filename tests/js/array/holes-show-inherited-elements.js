Array.prototype[1] = "inherited";
assertEqual(Object.keys([0, , 2].slice()), ["0", "1", "2"]);
assertEqual([0, , 2].indexOf("inherited"), 1);
assertEqual([0, , 2].join(), "0,inherited,2");
assertEqual([0, ,].pop(), "inherited");
assertEqual(Object.keys([].concat([0, ,])), ["0", "1"]);
