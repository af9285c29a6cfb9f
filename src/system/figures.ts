// Times and money as people read them.

/** In its two largest units: `8s`, `1m05s`, `2h30m`, `3d04h`. */
export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  const [minutes, hours] = [Math.floor(whole / 60), Math.floor(whole / 3600)];
  const two = (amount: number): string => `${amount}`.padStart(2, "0");
  if (minutes === 0) return `${whole}s`;
  if (hours === 0) return `${minutes}m${two(whole % 60)}s`;
  return hours < 24 ? `${hours}h${two(minutes % 60)}m` : `${Math.floor(hours / 24)}d${two(hours % 24)}h`;
}

/** A small cost is not rounded to nothing. */
export function dollars(amount: number): string {
  return amount > 0 && amount < 0.005 ? "<$0.01" : `$${amount.toFixed(2)}`;
}
