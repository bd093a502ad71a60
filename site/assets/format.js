// Numbers as people read them.

const digits = (value, most) => value.toLocaleString("en", { maximumSignificantDigits: most });

export const whole = (value) => value.toLocaleString("en");
export const percent = (share, decimals = 2) => `${(100 * share).toFixed(decimals)}%`;
export const counted = (count, one, many = `${one}s`) => `${whole(count)} ${count === 1 ? one : many}`;
export const duration = (seconds) => (seconds < 1 ? `${digits(1000 * seconds, 2)} ms` : `${digits(seconds, 3)} s`);
export const size = (megabytes) =>
  megabytes < 1024 ? `${digits(megabytes, 3)} MB` : `${digits(megabytes / 1024, 3)} GB`;
