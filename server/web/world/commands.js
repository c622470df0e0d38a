// Every edit goes to the world as a recorded command.

import { post } from "../api.js";
import { Refusal, toast } from "../dom.js";
import { isLive } from "./live.js";
import { worldUrl } from "./state.js";

/** @param {...object} commands applied together or not at all */
export async function command(...commands) {
  if (!isLive()) {
    throw new Refusal("The past cannot be changed. Go back to now, or fork here and edit the fork.");
  }
  const { warnings = [] } = await post(`${worldUrl}/commands`, { commands });
  for (const warning of warnings) {
    toast(warning, "warning");
  }
}
