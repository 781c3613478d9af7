/** What a bot's Worker runs. */

import { answerer, serve } from "./answers.js";

serve(answerer());
