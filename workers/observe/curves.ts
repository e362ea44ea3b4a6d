/** For TLS, cheapest first. Left to choose, Node can settle on P-384, which costs a Go server six times the CPU. */
export const CURVES = 'X25519:P-256:P-384:P-521';
