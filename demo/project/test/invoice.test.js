import { total } from "../src/invoice.js";

function expectTotal(prices, expected) {
  if (total(prices) === expected) return;
  console.error(`${prices.join(" + ")} should total ${expected}, not ${total(prices)}`);
  process.exitCode = 1;
}

expectTotal([2, 3], 5);
expectTotal([4, 0.35], 4.35);
