// Rules, parsed. A program is immutable and reference-counted, and belongs to no world.
#pragma once

#include "sim/features/rules/listeners.h"
#include "sim/features/rules/phrase.h"

typedef enum ActionKind {
    ACTION_COMMAND,
    ACTION_ASSIGN, // `variable` becomes `value`
    ACTION_WAIT,   // for `value` seconds
    ACTION_SKIP,   // goes forward to `skip_to`, unless it has a `value` that holds
} ActionKind;

typedef struct Action {
    ActionKind kind;
    const char *at;
    const CommandPhrase *phrase;
    const Command *command; // the phrase, read once and for all, if nothing in it depends on the world
    const char *variable;
    const Node *value;
    size_t skip_to;
} Action;

typedef enum TriggerKind {
    TRIGGER_MOMENT, // when one of its `causes` happens
    TRIGGER_EDGE,   // when `condition` becomes true
    TRIGGER_WHILE,
    TRIGGER_EVERY, // `condition` seconds
    TRIGGER_AFTER, // likewise, once
} TriggerKind;

// One side of an "or": something that happens, and what must be so as it does.
typedef struct Cause {
    const Node *moment; // a NODE_RELATION
    const Node *guard;  // or NULL
} Cause;

enum {
    MOST_CAUSES = 16
};

typedef struct Rule {
    TriggerKind trigger;
    const Node *condition;
    const Selector *each; // of an edge or a while: it is tried on each of these bodies, as `it`. May be NULL
    Cause *causes;
    size_t cause_count;

    int rate;            // times a second; 0 is every tick
    const char *rate_at; // where that was set
    size_t first_action, end_action;
    Hash hash; // of its words, without spaces or comments
} Rule;

typedef struct Program {
    Parser parser; // has the text, and the names that it mentions
    ARRAY(Rule) rules;
    ARRAY(Action) actions;
    Listeners listeners;
    Values variables; // those that `var` declares, with their first values
    json_t *samples;  // each command, with stand-ins for what depends on the world
    Hash hash;
    RefCount references;
    Arena arena;
} Program;

// `file` may be NULL. Errors have their line and column.
const Program *program_parse(const char *text, const char *file, AssetLibrary *library, Error *error);
// Both accept NULL.
const Program *program_retain(const Program *program);
void program_release(const Program *program);

// Checks its rates, and that each name it uses is in the scene, is in the world, or is made by some command.
// `world` may be NULL.
bool program_check(const Program *program, const Scene *scene, const World *world, Error *error);
// Adds a warning, with its line, for each player or body that is likely to be misspelt. `world` may be NULL,
// and so may `scene`, which leaves the bodies alone.
void program_advise(const Program *program, const Scene *scene, const World *world, TextList *warnings);

// Works out the trigger of a `when` or a `while` from its condition, and what `it` and `other` stand for.
bool rule_find_trigger(Parser *parser, Rule *rule);

// Whether a rule, `var` or `rate` starts here.
bool sees_rule_start(Scanner *scanner);
// Whether this is `NAME =`, or `+=`, `-=` or `*=`.
bool sees_assignment(Scanner scanner);
// A command or an assignment. For a word that is neither, `suggestion` may hold other words that it could be.
bool parse_simple_action(Parser *parser, Action *action, Suggestion *suggestion);
// The actions after a rule's trigger, up to the next rule.
bool parse_actions(Program *program, AssetLibrary *library, int indent);

// From the end of a line, passes over empty ones. Returns the indentation of the next, or -1 at the end.
int scan_next_line(Scanner *scanner);
