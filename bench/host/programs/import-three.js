import("three/src/Three.js").then((three) => console.log(Object.keys(three).length));
