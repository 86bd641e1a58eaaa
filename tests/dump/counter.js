function counter(step) {
  let count = 0;
  var label = "total";
  return () => count += step;
}
