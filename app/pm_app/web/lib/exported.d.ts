/** `exported.js` is written by each export: the bots, and the tables that Python owns. */

/** A field of an encoded vector: its name, and the names of the sizes that give its shape. */
export type Field = [name: string, shape: string[]];

export interface ExportedNetwork {
  game: string;
  players: number;
  rules: Record<string, unknown>;
  /** The module whose default export is the bot file, in base 64. */
  load(): Promise<{ default: string }>;
}

export interface ExportedBot {
  name: string;
  difficulty: string;
  /** Empty for `greedy` and `random`. */
  networks: ExportedNetwork[];
}

export const BOTS: ExportedBot[];
/** The temperature of each difficulty. */
export const LEVELS: Record<string, number>;
export const TABLES: Record<
  string,
  { observation: Field[]; moves: Field[]; presets: Record<string, Record<string, unknown>> }
>;
