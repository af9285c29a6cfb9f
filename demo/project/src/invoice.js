export function total(prices) {
  const sum = prices.reduce((soFar, price) => soFar + price, 0);
  return Math.floor(sum * 100) / 100;
}
