// Lowers the priority of the threads that make frames. Without privileges, there is no way back up.
#pragma once

// For the calling thread, and any that it starts from now on.
void background_enter(void);
// For the threads that llvmpipe has started already. Call it after background_enter.
void background_take_rasteriser(void);
