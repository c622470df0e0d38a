// How a step's loops are split among threads. Cores differ in speed, and regions in cost, so each member's
// share follows how long it was busy in the steps before. Only the time that a step takes depends on this.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace physics {

class Workload {
public:
    void resize(size_t members) {
        if (shares.size() != members) {
            shares.assign(members, 1.0 / double(members));
        }
    }

    double share_of(size_t member) const {
        return shares[member];
    }

    // From the time that each member spent on its share.
    void adjust(const std::vector<int64_t> &busy_nanoseconds) {
        auto members = double(shares.size());
        double mean = 0;
        for (int64_t busy : busy_nanoseconds) {
            mean += double(busy) / members;
        }
        double total = 0;
        for (size_t i = 0; i < shares.size(); i++) {
            double spare =
                std::clamp(1 - double(busy_nanoseconds[i]) / std::max(mean, 1.0), -MOST_SPARE, MOST_SPARE);
            shares[i] =
                std::clamp(shares[i] * (1 + GAIN * spare), 1 / (MOST_RATIO * members), MOST_RATIO / members);
            total += shares[i];
        }
        for (double &share : shares) {
            share /= total;
        }
    }

private:
    // Bodies that change hands have to be fetched again, and one step may have been interrupted.
    static constexpr double GAIN = 0.25, MOST_SPARE = 0.2, MOST_RATIO = 2;

    std::vector<double> shares;
};

} // namespace physics
