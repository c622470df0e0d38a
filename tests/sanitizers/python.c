// Python with a sanitizer's run time linked in, which a sanitized liborrery needs of whoever loads it.
// LD_PRELOAD would also reach every program that the tests start.

// NOLINTNEXTLINE(readability-identifier-naming): from Python.h
int Py_BytesMain(int argc, char **argv);

int main(int argc, char **argv) {
    return Py_BytesMain(argc, argv);
}
