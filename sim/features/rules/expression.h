// Conditions and arithmetic as trees, and their values in a world.
#pragma once

#include "sim/features/rules/selector.h"

// A number, which is `x`, or a vector. True is 1 and false 0. NaN is what has no value.
typedef struct Value {
    double x, y, z;
    bool is_vector;
} Value;

static inline Value value_of_number(double number) {
    return (Value){number};
}

static inline Value value_of_vector(Vec3 vector) {
    return (Value){vector.x, vector.y, vector.z, true};
}

static inline bool value_is_finite(Value value) {
    return isfinite(value.x) && isfinite(value.y) && isfinite(value.z);
}

#define NO_VALUE_MESSAGE                                                                                     \
    "this has no value: a body is missing, it divides by zero, or it is a vector where one number is wanted"

typedef struct Node Node;

// What follows a dot. Any of the functions may be NULL.
typedef struct Property {
    const char *name;
    Value (*of_body)(const BodyState *state);
    float (*of_joint)(const JointState *state);
    Value (*of_sensor)(const float *values, size_t count);
    Vec3 (*vector_of_joint)(const JointState *state);
    float (*of_joint_among)(const Joint *joint, const BodyTable *bodies);
    bool is_vector; // of a body, or by `vector_of_joint`
} Property;

static inline bool property_is_of_joint(const Property *property) {
    return property->of_joint || property->vector_of_joint || property->of_joint_among;
}

// An operator, or a function of numbers. Exactly one of the two functions is set.
typedef struct Function {
    const char *name;
    int arity;
    double (*of_each)(double a, double b, double c); // applies to each component of a vector
    Value (*of_whole)(const Value *arguments, Scope *scope);
} Function;

// What can be said of one body or two, of a joint, or of a player.
typedef struct Relation {
    const char *words;
    enum {
        OF_BODY,
        OF_TWO_BODIES,
        OF_JOINT,
        OF_BUTTON, // the subject is a player, and `text` a button
        OF_SIGNAL, // no subject: the words come first, then `text`
    } form;
    // Whether it is so now. NULL for what only happens at a moment.
    bool (*holds)(const Node *node, Scope *scope);
    unsigned events; // a bit for each EventType that makes it happen
    int button_edge; // 1 for a press, and -1 for a release
    bool is_of_character;
} Relation;

// These end with a zeroed entry.
extern const Property property_table[];
extern const Function function_table[];
extern const Relation relation_table[];

// NULL if there is none.
const Function *function_find(const char *name);

typedef enum NodeKind {
    NODE_NUMBER,
    NODE_VARIABLE, // `text`
    NODE_PROPERTY, // of `subject`
    NODE_DISTANCE, // the least, from `subject` to `object`
    NODE_AXIS,     // the axis `text` of the player `subject`
    NODE_READING,  // of the sensor `subject`, at the index that operand 0 gives
    NODE_GAP,      // the least, from the surface of `subject` to that of `object`
    // The `property` of what is hit first on the way to operand 0, past the bodies of `ranges`: by the body
    // `swept`, or else by a ray from operand 1.
    NODE_CAST,
    NODE_TOUCH, // the `property` of the scope's touch
    NODE_CALL,  // `function` of the operands
    NODE_RELATION,
    NODE_HITS, // whether operand 0, a NODE_CAST, hits `object`
    NODE_AND,
    NODE_OR,
    NODE_NOT,
    // These try operand 0 on the bodies of `ranges`. The last two go by the first range, and take any of the
    // rest.
    NODE_ANY,
    NODE_ALL,
    NODE_COUNT,
} NodeKind;

typedef enum Unit {
    UNIT_NONE,
    UNIT_TIME, // seconds
    UNIT_ANGLE // radians
} Unit;

enum {
    MOST_OPERANDS = 3,
    MOST_RANGES = 4
};

struct Node {
    NodeKind kind;
    const char *at; // in the text
    double number;
    Unit unit; // that a number was written with
    const char *text;
    Selector *subject, *object, *swept;
    const Property *property;
    const Function *function;
    const Relation *relation;
    const Node *operands[MOST_OPERANDS];
    Selector *ranges[MOST_RANGES];
};

Value expression_value(const Node *node, Scope *scope);
// NaN for a vector.
double expression_number(const Node *node, Scope *scope);
bool expression_holds(const Node *node, Scope *scope);
// As far as its words show: `.position` counts as one, though of a joint it is a number.
bool node_is_vector(const Node *node);
// Whether it has the same value in any world, and so needs none in its scope.
bool expression_is_constant(const Node *node);

// Whether `event` is one that a NODE_RELATION speaks of. If so, `names` gets its subject and its object.
bool relation_matches_event(const Node *node, const Scope *scope, const Event *event, const char *names[2]);
