class Point {
  #secret = 7;
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
  get length() {
    return (globalThis.touched = true);
  }
}
globalThis.Point = Point;
setInterval(() => {}, 1000);
console.log("early", 1);
