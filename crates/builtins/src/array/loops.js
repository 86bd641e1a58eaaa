// The loops of the methods that call a function for each element. They are scripts so that the optimizer can inline
// them, and the callbacks in them. Each method of each family of receivers evaluates this anew, for feedback of its own.
//
// Nothing here may be observable but the element accesses and the calls.
"use strict";

/**
 * @typedef {(value: unknown, index: number, list: ArrayLike<unknown>) => unknown} Visitor
 * @typedef {(list: ArrayLike<unknown>, length: number, callback: Function, second: any, seed: any) => unknown} Loop
 *
 * @param {"forEach" | "test" | "find" | "map" | "filter" | "reduce"} kind
 * @param {boolean} variant For `test`, the answer that ends it. For `find`, whether it yields the index.
 * @param {boolean} isBackward
 * @param {boolean} skipsHoles
 * @param {(callback: Visitor, receiver: unknown, ...values: Parameters<Visitor>) => unknown} invoke
 * @param {((target: object, index: number, value: unknown) => void) | null} create Null where assignment is meant.
 * @param {() => never} refuseEmpty
 * @returns {Loop} `second` is the callback's receiver, or for `reduce` whether there is a seed.
 */
(function (kind, variant, isBackward, skipsHoles, invoke, create, refuseEmpty) {
  switch (kind) {
    case "forEach":
      return function (list, length, callback, receiver) {
        for (let index = 0; index < length; index++) {
          if (skipsHoles && !(index in list)) continue;
          if (receiver === void 0) callback(list[index], index, list);
          else invoke(callback, receiver, list[index], index, list);
        }
      };
    case "test":
      return function (list, length, callback, receiver) {
        for (let index = 0; index < length; index++) {
          if (skipsHoles && !(index in list)) continue;
          const value = list[index];
          const answer = receiver === void 0 ? callback(value, index, list) : invoke(callback, receiver, value, index, list);
          if (answer ? variant : !variant) return variant;
        }
        return !variant;
      };
    case "find":
      return function (list, length, callback, receiver) {
        for (let step = 0; step < length; step++) {
          const index = isBackward ? length - 1 - step : step;
          const value = list[index];
          const answer = receiver === void 0 ? callback(value, index, list) : invoke(callback, receiver, value, index, list);
          if (answer) return variant ? index : value;
        }
        return variant ? -1 : void 0;
      };
    case "map":
      return function (list, length, callback, receiver, target) {
        for (let index = 0; index < length; index++) {
          if (skipsHoles && !(index in list)) continue;
          const value = list[index];
          const answer = receiver === void 0 ? callback(value, index, list) : invoke(callback, receiver, value, index, list);
          if (create === null) target[index] = answer;
          else create(target, index, answer);
        }
        return target;
      };
    case "filter":
      return function (list, length, callback, receiver, target) {
        for (let index = 0, count = 0; index < length; index++) {
          if (skipsHoles && !(index in list)) continue;
          const value = list[index];
          const answer = receiver === void 0 ? callback(value, index, list) : invoke(callback, receiver, value, index, list);
          if (answer) create(target, count++, value);
        }
        return target;
      };
    case "reduce":
      return function (list, length, callback, hasTotal, total) {
        let step = 0;
        for (; !hasTotal; step++) {
          if (step >= length) refuseEmpty();
          const index = isBackward ? length - 1 - step : step;
          hasTotal = !skipsHoles || index in list;
          if (hasTotal) total = list[index];
        }
        for (; step < length; step++) {
          const index = isBackward ? length - 1 - step : step;
          if (!skipsHoles || index in list) total = callback(total, list[index], index, list);
        }
        return total;
      };
  }
});
