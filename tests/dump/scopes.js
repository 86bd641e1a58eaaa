import { imported } from "elsewhere";
export let exported = 1;
const shared = 2;

function outer(first, second = first) {
  var hoisted = arguments;
  for (let index = 0; index < 3; index++) {
    const unseen = index;
    setTimeout(() => index + shared + this.offset);
  }
  switch (first) {
    case 1:
      let jumped;
  }
  try {
    inner();
  } catch (error) {
    hoisted = error;
  }
  function inner() {
    return second;
  }
}

class Box {
  #content = () => this;
  get empty() {
    return !this.#content && Box;
  }
}
