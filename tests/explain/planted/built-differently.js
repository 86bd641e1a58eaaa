// message: `point.y` is polymorphic: it saw 2 shapes with the same properties, but made with room
// advice: by a literal that lists every property
const whole = { x: 1, y: 2 }; // made
const pieced = {};
// fix: const pieced = { x: 3, y: 4 };
pieced.x = 3;
pieced.y = 4; // made
for (const point of [whole, pieced]) console.log(point.y); // here
