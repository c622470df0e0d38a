// The script of a page that only has to stay fresh.

import { keepFresh } from "./fresh.js";

keepFresh();
