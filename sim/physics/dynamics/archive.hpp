// One description of each piece of state serves to save, load and hash it, so the three cannot disagree.
#pragma once

#include <cstring>
#include <type_traits>

#include "sim/physics/dynamics/body.hpp"

namespace physics {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are stored as they lie in memory");

// Gathers values, and hands them to `Self::flush` in runs. Values are numbers, or runs of one kind of number.
template <typename Self> class Output {
public:
    template <typename... Values> void operator()(const Values &...values) {
        if (size + (sizeof values + ...) > sizeof bytes) {
            drain();
        }
        char *next = bytes + size;
        size += (sizeof values + ...);
        ((std::memcpy(next, &values, sizeof values), next += sizeof values), ...);
    }

    template <typename Enum> void choice(Enum value, Enum) {
        (*this)(uint8_t(value));
    }

    template <typename List> void count(const List &items, size_t) {
        (*this)(uint32_t(items.size()));
    }

    void require(bool) {
    }

    void drain() {
        static_cast<Self *>(this)->flush(bytes, size);
        size = 0;
    }

private:
    char bytes[1024];
    size_t size = 0;
};

class Hasher : public Output<Hasher> {
public:
    void flush(const char *run, size_t run_size) {
        hash = hash_bytes(hash, run, run_size);
    }

    Hash finish() {
        drain();
        return hash;
    }

private:
    Hash hash = 0;
};

class Writer : public Output<Writer> {
public:
    explicit Writer(Buffer *destination) : buffer(destination) {
    }

    void flush(const char *run, size_t run_size) {
        buffer_append(buffer, run, run_size);
    }

private:
    Buffer *buffer;
};

// Refuses numbers that are not finite, by failing the cursor.
class Reader {
public:
    explicit Reader(Cursor *source) : cursor(source) {
    }

    template <typename... Values> void operator()(Values &...values) {
        (read(values), ...);
    }

    template <typename Enum> void choice(Enum &value, Enum last) {
        uint8_t index = cursor_u8(cursor);
        require(index <= uint8_t(last));
        value = Enum(failed() ? 0 : index);
    }

    template <typename List> void count(List &items, size_t most) {
        uint32_t size = cursor_count(cursor, sizeof(uint32_t));
        require(size <= most);
        items.resize(failed() ? 0 : size);
    }

    void require(bool condition) {
        cursor->failed |= !condition;
    }

    bool failed() const {
        return cursor->failed;
    }

private:
    Cursor *cursor;

    template <typename Value> void read(Value &value) {
        if constexpr (std::is_array_v<Value>) {
            for (auto &item : value) {
                read(item);
            }
        } else if constexpr (std::is_same_v<Value, Vec3> || std::is_same_v<Value, Vector>) {
            (*this)(value.x, value.y, value.z);
        } else if constexpr (std::is_same_v<Value, Quat>) {
            (*this)(value.x, value.y, value.z, value.w);
        } else if constexpr (std::is_same_v<Value, Pose>) {
            (*this)(value.position, value.rotation);
        } else if constexpr (std::is_same_v<Value, bool>) {
            choice(value, true);
        } else {
            value = 0;
            if (const void *bytes = cursor_bytes(cursor, sizeof value)) {
                std::memcpy(&value, bytes, sizeof value);
            }
            require(std::fabs(double(value)) <= std::numeric_limits<float>::max());
        }
    }
};

// A link's pose and velocities follow from its robot's state.
template <typename Archive, typename State> void transfer_link(Archive &archive, State &state) {
    bool forced = !vec3_is_zero(state.force) || !vec3_is_zero(state.torque);
    archive(state.rest_seconds, state.awake, state.reported_sleeping, forced);
    if (forced) {
        archive(state.force, state.torque);
    }
}

template <typename Archive, typename State> void transfer_body(Archive &archive, State &state, int link) {
    if (link > 0) {
        transfer_link(archive, state);
        return;
    }
    archive(state.position, state.rotation, state.rest_seconds, state.awake, state.reported_sleeping);
    // Most bodies have neither.
    bool moving = !vec3_is_zero(state.velocity) || !vec3_is_zero(state.spin);
    bool forced = !vec3_is_zero(state.force) || !vec3_is_zero(state.torque);
    archive(moving, forced);
    if (moving) {
        archive(state.velocity, state.spin);
    }
    if (forced) {
        archive(state.force, state.torque);
    }
    archive.choice(state.drive, Drive::ARRIVED);
    if (state.drive == Drive::UNDER_WAY) {
        archive(state.target);
    }
}

template <typename Archive, typename State> void transfer_manifold(Archive &archive, State &manifold) {
    archive(manifold.normal, manifold.drift, manifold.trusted_load, manifold.count, manifold.geoms);
    archive.require(manifold.count >= 1 && manifold.count <= MANIFOLD_POINTS);
    for (int i = 0; i < std::min<int>(manifold.count, MANIFOLD_POINTS); i++) {
        auto &point = manifold.points[i];
        archive(point.arm, point.distance, manifold.impulses[i], manifold.tick_impulses[i]);
    }
    archive(manifold.friction, manifold.turning, manifold.tick_friction, manifold.creep,
            manifold.twist_creep);
}

template <typename Archive, typename State> void transfer_pair(Archive &archive, State &state) {
    archive(state.touching, state.passing, state.past_impulse);
    if (state.past_impulse != 0) {
        archive(state.past_point, state.past_normal, state.past_friction);
    }
    archive.count(state.manifolds, MAX_PATCHES);
    for (auto &manifold : state.manifolds) {
        transfer_manifold(archive, manifold);
    }
}

// The rest of the state of a robot's own joint goes with the robot.
template <typename Archive, typename State>
void transfer_joint(Archive &archive, State &state, bool is_of_robot) {
    archive.choice(state.motor.mode, is_of_robot ? MOTOR_EFFORT : MOTOR_ROTATION);
    if (state.motor.mode == MOTOR_ROTATION) {
        archive(state.motor.rotation);
    }
    archive(state.motor.target, state.motor.max_force, state.motor.kp, state.motor.kd);
    archive(state.motor.target_velocity, state.motor.feed_forward, state.motor.steering);
    archive.require(state.motor.max_force >= 0 && state.motor.kp >= 0 && state.motor.kd >= 0);
    if (!is_of_robot) {
        archive(state.coordinates, state.impulses, state.pull, state.effort, state.broken);
        archive(state.force, state.torque);
    }
}

} // namespace physics
