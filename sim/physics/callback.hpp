// A borrowed lambda. Unlike std::function it never allocates.
#pragma once

namespace physics {

template <typename... Arguments> class Callback {
public:
    template <typename Function>
    Callback(const Function &function)
        : context(&function), call([](const void *held, Arguments... arguments) {
              (*static_cast<const Function *>(held))(arguments...);
          }) {
    }

    void operator()(Arguments... arguments) const {
        call(context, arguments...);
    }

private:
    const void *context;
    void (*call)(const void *, Arguments...);
};

} // namespace physics
