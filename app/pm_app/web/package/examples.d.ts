import type { Move, View } from "./index.js";

/** Real positions, each with every distinct legal move, as the Python engine gives them. */
export const examples: { view: View; legal_moves: Move[] }[];
