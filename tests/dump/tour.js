function norm(point) {
  return point.x * point.x + point.y * point.y;
}
const points = [];
for (let i = 0; i < 5000; i++) points.push({ x: i % 8, y: 3 });
points.push({ y: 4, x: 3 });
let total = 0;
for (let round = 0; round < 200; round++)
  for (const point of points) total += norm(point);
console.log(total);
