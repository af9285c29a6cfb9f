const [amount, price] = [3, 4];
document.querySelector("#total").textContent = `Total: ${amount + price}`;
