/** Returns JSON that cannot end the script element that holds it. */
export function scriptSafeJson(value: unknown): string {
  return JSON.stringify(value).replaceAll("<", "\\u003c");
}

export function bytesOnPage(value: unknown): number {
  return new TextEncoder().encode(scriptSafeJson(value)).length;
}
