/** Mirrors `ParseQuantity`, and the server's rounding up to a thousandth. NaN if it is no quantity. */
export function thousandths(quantity: string): number {
  const [, number = 'NaN', suffix = ''] =
    /^([+-]?[\d.]+(?:[eE][+-]?\d+)?)([a-zA-Z]*)$/.exec(quantity.trim()) ?? [];
  const scale = suffix.endsWith('i')
    ? 1024 ** ('KMGTPE'.indexOf(suffix.charAt(0)) + 1)
    : 1000 ** (['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E'].indexOf(suffix) - 3);
  return Math.ceil(Number((Number(number) * scale * 1000).toPrecision(15)));
}
