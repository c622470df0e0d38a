#pragma once

// The `orrery` program that came with this library, as a path; or else its name, for the PATH. It lasts.
const char *helper_program_find(void);
