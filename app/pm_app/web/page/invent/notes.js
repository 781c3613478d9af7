/** What the first screen says about the chosen version. */

/** @import { Game } from "../../lib/game.js" */
/** @import { App } from "../app.js" */
/** @import { Child } from "../dom.js" */

/** @type {(app: App, game: Game, title: string | null, redraw: () => void) => Child} */
export const versionNotes = () => null;

/** What a rules file leaves unsaid that its author may not expect, or "". @type {(file: ArrayBuffer) => string} */
export const unstatedRule = () => "";
