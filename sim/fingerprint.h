// Names this engine by how it behaves: equal fingerprints promise equal bits.
#pragma once

// Such as "r1-0123456789abcdef": a revision, and the hash of a probe scene that uses every feature that
// holds state. The probe runs on the first call, which takes some milliseconds. Thread-safe.
const char *engine_fingerprint(void);
