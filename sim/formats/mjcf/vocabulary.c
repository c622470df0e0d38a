#include "sim/formats/mjcf/vocabulary.h"

enum {
    DEEPEST_NESTING = 1100, // of elements, which bounds the recursion of all who read them
    MOST_DEFAULTS = 4096,   // classes and their elements, which the reading of each other element may pass
};

// Each list has a space on both sides of every word.
typedef struct Vocabulary {
    const char *tags, *parents;
    const char *known;       // the attributes that are read, or that only tune MuJoCo's own solver and viewer
    const char *unsupported; // those that change the motion unless they are zero or turned off
} Vocabulary;

#define IN_BODY " worldbody body frame default "
#define PLACED " pos quat axisangle xyaxes zaxis euler"
#define NAMED " name class group user"
#define SOLVED " solreflimit solimplimit solreffriction solimpfriction margin"
#define ACTUATOR                                                                                             \
    NAMED " joint jointinparent tendon site gear ctrllimited forcelimited actlimited ctrlrange forcerange"   \
          " actrange lengthrange nsample interp"
#define OTHER_TRANSMISSIONS " refsite body cranksite slidersite cranklength delay damping armature "
#define TENDON                                                                                               \
    NAMED SOLVED " limited range frictionloss springlength stiffness damping width material rgba"            \
                 " actuatorfrclimited "

static const Vocabulary vocabularies[] = {
    {" worldbody asset contact equality tendon actuator sensor keyframe deformable ", " mujoco ", " "},
    {" default ", " mujoco default ", " class "},
    {" compiler ", " mujoco ",
     " autolimits boundmass boundinertia settotalmass balanceinertia strippath coordinate angle eulerseq"
     " meshdir texturedir assetdir discardvisual usethread fusestatic inertiafromgeom inertiagrouprange"
     " saveinertial conflict convexhull exactmeshinertia ",
     " fitaabb alignfree "},
    {" option ", " mujoco ",
     " timestep gravity wind magnetic density viscosity integrator impratio cone jacobian solver iterations"
     " tolerance ls_iterations ls_tolerance noslip_iterations noslip_tolerance ccd_iterations ccd_tolerance"
     " mpr_iterations mpr_tolerance sleep_tolerance sdf_iterations sdf_initpoints apirate o_margin o_solref"
     " o_solimp o_friction ",
     " actuatorgroupdisable "},
    {" flag ", " option ",
     " constraint equality frictionloss limit contact passive spring damper gravity clampctrl warmstart"
     " filterparent actuation refsafe sensor sensornoise midphase nativeccd island eulerdamp autoreset"
     " override energy fwdinv invdiscrete multiccd sleep diagexact "},
    {" mesh ", " asset default ",
     " name class content_type file scale inertia smoothnormal maxhullvert vertex normal texcoord face refpos"
     " refquat material ",
     " builtin params "},
    {" hfield ", " asset ", " name content_type file nrow ncol elevation size "},
    {" body ", " worldbody body frame ", PLACED " name childclass mocap gravcomp sleep simple user "},
    {" frame ", " worldbody body frame ", PLACED " name childclass "},
    {" inertial ", " body frame ", PLACED " mass diaginertia fullinertia "},
    {" joint ", " body frame default ",
     NAMED SOLVED
     " type pos axis stiffness range limited actuatorfrcrange actuatorfrclimited actuatorgravcomp"
     " ref springref armature damping frictionloss ",
     " springdamper "},
    {" freejoint ", " body frame ", " name group ", " align "},
    {" geom ", IN_BODY,
     NAMED PLACED " type contype conaffinity condim priority size material rgba friction mass density solmix"
                  " solref solimp margin gap fromto hfield mesh fitscale fluidcoef ",
     " shellinertia fluidshape adhesion surfacevel "},
    {" site ", IN_BODY, NAMED PLACED " type material rgba size fromto "},
    {" pair ", " contact default ",
     " name class geom1 geom2 condim friction solref solimp solreffriction margin gap ", " adhesion "},
    {" exclude ", " contact ", " name body1 body2 "},
    {" equality ", " default ", " active solref solimp "},
    {" connect weld joint tendon ", " equality ",
     " name class active solref solimp body1 body2 site1 site2 anchor relpose torquescale joint1 joint2"
     " tendon1 tendon2 polycoef "},
    {" fixed spatial ", " tendon ", TENDON, " armature actuatorfrcrange "},
    {" tendon ", " default ", TENDON, " armature actuatorfrcrange "},
    {" joint ", " fixed ", " joint coef "},
    {" site ", " spatial ", " site "},
    {" geom ", " spatial ", " geom sidesite "},
    {" pulley ", " spatial ", " divisor "},
    {" general ", " actuator default ", ACTUATOR " actdim dyntype gaintype biastype dynprm gainprm biasprm ",
     OTHER_TRANSMISSIONS "actearly velrange ffrange input "},
    {" motor position velocity intvelocity damper cylinder ", " actuator default ",
     ACTUATOR " kp kv dampratio timeconst inheritrange area diameter bias ", OTHER_TRANSMISSIONS},
    {" key ", " keyframe ", " name time qpos qvel act ctrl mpos mquat "},
};

// Nothing in these can change the motion, or they are checked as they are read.
static const Vocabulary unchecked[] = {
    {" size statistic visual custom extension ", " mujoco "},
    {" lengthrange ", " compiler "},
    {" texture material model ", " asset default "},
    {" camera light ", IN_BODY},
    {" muscle adhesion dcmotor pid orientation ", " default "},
};

// These settings are read as if they were absent, which changes the motion only in its details.
static const struct {
    const char *tag, *attribute;
    const char *harmless; // the values that need no warning
    const char *consequence;
} approximations[] = {
    {"flag", "eulerdamp", " enable ", "joint damping stays implicit"},
    {"flag", "refsafe", " enable ", "a time constant still counts as at least two steps"},
    {"flag", "sleep", " disable ", "nothing sleeps, unless a scene that includes this file says so"},
    {"weld", "torquescale", " 0 0.0 1 1.0 ", "the weld resists turning as it would with 1"},
    {"joint", "actuatorgravcomp", " false ", "gravity compensation does not count toward actuatorfrcrange"},
};

static void warn_of_approximations(MjcfDocument *document, const XmlElement *element) {
    for (size_t i = 0; i < COUNT_OF(approximations); i++) {
        const char *value = xml_attribute(element, approximations[i].attribute);
        if (value && text_equal(element->tag, approximations[i].tag) &&
            !xml_word_is_listed(value, approximations[i].harmless)) {
            mjcf_warn(document, element, "<%s %s> is ignored: %s", element->tag, approximations[i].attribute,
                      approximations[i].consequence);
        }
    }
}

static const Vocabulary *find_vocabulary(const Vocabulary *table, size_t count, const XmlElement *element) {
    for (size_t i = 0; i < count; i++) {
        if (xml_word_is_listed(element->tag, table[i].tags) &&
            xml_word_is_listed(element->parent->tag, table[i].parents)) {
            return &table[i];
        }
    }
    return NULL;
}

static bool changes_nothing(const char *value) {
    return !value[strspn(value, " 0.")] || xml_word_is_listed(value, " false none auto ");
}

static void fail_unknown_attribute(MjcfDocument *document, const XmlElement *element, const char *name,
                                   const char *known) {
    Suggestion suggestion = {.word = name};
    for (const char *word = known + 1; *word; word += strcspn(word, " ") + 1) {
        suggestion_offer(&suggestion, mjcf_format(document, "%.*s", (int)strcspn(word, " "), word));
    }
    mjcf_fail(document, element, "<%s> has no attribute %s%s", element->tag, name,
              suggestion_is_close(&suggestion) ? mjcf_format(document, "; did you mean %s?", suggestion.best)
                                               : "");
}

static void check_attributes(MjcfDocument *document, const XmlElement *element, const Vocabulary *words) {
    for (const char **pair = element->attributes; *pair && !document->failed; pair += 2) {
        if (words->unsupported && xml_word_is_listed(pair[0], words->unsupported)) {
            if (!changes_nothing(pair[1]) || text_equal(pair[0], "actuatorgroupdisable")) {
                mjcf_fail(document, element,
                          "<%s %s> is not supported, and the motion would differ without it", element->tag,
                          pair[0]);
            }
        } else if (!xml_word_is_listed(pair[0], words->known)) {
            fail_unknown_attribute(document, element, pair[0], words->known);
        }
    }
}

static void report_other_element(MjcfDocument *document, const XmlElement *element) {
    if (text_equal(element->tag, "skin")) {
        mjcf_warn(document, element, "<skin> is not supported, and is not drawn");
    } else if (xml_word_is_listed(element->tag, " flex flexcomp flexvert flexstrain composite plugin muscle"
                                                " adhesion dcmotor pid orientation replicate attach ")) {
        mjcf_fail(document, element, "<%s> is not supported, and the motion would differ without it",
                  element->tag);
    } else {
        mjcf_fail(document, element, "MJCF has no <%s> in <%s>", element->tag, element->parent->tag);
    }
}

static void check_children(MjcfDocument *document, const XmlElement *parent, int depth) {
    if (depth > DEEPEST_NESTING) {
        mjcf_fail(document, parent, "past the limit of %d elements inside each other", DEEPEST_NESTING);
    }
    for (const XmlElement *child = parent->first_child; child && !document->failed; child = child->next) {
        const Vocabulary *words = find_vocabulary(vocabularies, COUNT_OF(vocabularies), child);
        if (words) {
            check_attributes(document, child, words);
            warn_of_approximations(document, child);
            check_children(document, child, depth + 1);
        } else if (!text_equal(parent->tag, "sensor") &&
                   !find_vocabulary(unchecked, COUNT_OF(unchecked), child)) {
            report_other_element(document, child);
        }
    }
}

static void check_count_of_defaults(MjcfDocument *document) {
    size_t count = 0;
    for (const XmlElement *each = document->root; each; each = xml_next_in_document(each)) {
        count += text_equal(each->tag, "default") || text_equal(each->parent->tag, "default");
        if (count > MOST_DEFAULTS) {
            mjcf_fail(document, each, "past the limit of %d default classes and elements in them",
                      MOST_DEFAULTS);
            return;
        }
    }
}

bool mjcf_check_vocabulary(MjcfDocument *document) {
    check_count_of_defaults(document);
    check_children(document, document->root, 0);
    return !document->failed;
}
