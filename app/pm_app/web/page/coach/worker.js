/** What the coach's Worker runs. */

import { serve } from "../../lib/worker/answers.js";
import { answer } from "./answers.js";

serve(answer);
