// Credentials that are valid nowhere. They are built at run time, so that this repository holds none.

const UPPER = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
export const HEX = "0123456789abcdef";
export const BASE62 = `${UPPER}${UPPER.toLowerCase()}0123456789`;

/** Random-looking text that is the same for the same seed. */
export function noise(length: number, seed = 1, alphabet = BASE62) {
  let state = Math.imul(seed + 7, 2654435761) | 1;
  return Array.from({ length }, () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return alphabet[(state >>> 0) % alphabet.length];
  }).join("");
}

export function githubToken(seed = 1) {
  return `ghp_${noise(36, seed)}`;
}

export function awsKey(seed = 1) {
  return `AKIA${noise(16, seed, `${UPPER}234567`)}`;
}

export function stripeKey(seed = 1) {
  return `sk_live_${noise(32, seed)}`;
}

export function anthropicKey(seed = 1) {
  return `sk-ant-api03-${noise(93, seed)}AA`;
}

export function privateKey(seed = 1) {
  const body = Array.from({ length: 6 }, (_, line) => noise(64, seed * 10 + line));
  return ["-----BEGIN RSA PRIVATE KEY-----", ...body, `${noise(6, seed)}==`, "-----END RSA PRIVATE KEY-----\n"].join(
    "\n",
  );
}
