// The tree of links: names, parents and order.
#include "sim/formats/urdf/urdf.h"

#include "sim/formats/urdf/reader.h"

#define RIGID_STIFFNESS 1e15

typedef struct LinkNode {
    const XmlElement *link, *joint; // the joint to its parent
    struct LinkNode *parent, *first_child, *last_child, *next;
    json_t *object;
    bool carries_mass; // it or a link beyond it
} LinkNode;

typedef ARRAY(LinkNode *) LinkList;

// A material may be defined at the top or inside any visual, and be used before that.
static bool survey(UrdfReader *reader, const XmlElement *robot, Arena *arena) {
    for (const XmlElement *element = robot; element; element = xml_next_in_document(element)) {
        urdf_expand_variables(reader, element, arena);
        const char *name = xml_attribute(element, "name");
        if (text_starts_with(element->tag, "xacro:")) {
            return urdf_fail(reader, element, XACRO_ADVICE);
        }
        if (text_equal(element->tag, "material") && name && element->first_child &&
            !map_get_text(&reader->materials, name)) {
            map_put_text(&reader->materials, name, element);
        }
        reader->has_visuals |= text_equal(element->tag, "visual");
    }
    urdf_warn_of_others(reader, robot, " link joint material ");
    return true;
}

static bool add_name(UrdfReader *reader, Map *names, const XmlElement *element, const void *value) {
    const char *name = xml_attribute(element, "name");
    if (!name || !*name) {
        return urdf_fail(reader, element, "<%s> needs a name", element->tag);
    }
    return !map_put_text(names, name, value) ||
           urdf_fail(reader, element, "there is another %s named \"%s\"", element->tag, name);
}

static LinkNode *link_at_end(UrdfReader *reader, const XmlElement *joint, const char *end) {
    const char *name = xml_attribute(xml_child(joint, end), "link");
    LinkNode *node = name ? map_get_text(&reader->links, name) : NULL;
    if (!node) {
        urdf_fail(reader, joint, "the %s of the joint \"%s\" is \"%s\", which is not a link", end,
                  xml_attribute(joint, "name"), name ? name : "");
    }
    return node;
}

static bool connect(UrdfReader *reader, const XmlElement *joint) {
    LinkNode *parent =
        add_name(reader, &reader->joints, joint, joint) ? link_at_end(reader, joint, "parent") : NULL;
    LinkNode *child = parent ? link_at_end(reader, joint, "child") : NULL;
    if (!child) {
        return false;
    }
    if (child->joint) {
        return urdf_fail(reader, joint,
                         "the link \"%s\" is the child of two joints, but a robot must be a tree",
                         xml_attribute(child->link, "name"));
    }
    child->joint = joint;
    child->parent = parent;
    *(parent->last_child ? &parent->last_child->next : &parent->first_child) = child;
    parent->last_child = child;
    return true;
}

static LinkNode *find_base(UrdfReader *reader, const XmlElement *robot) {
    LinkNode *base = NULL;
    for (const XmlElement *link = xml_child(robot, "link"); link; link = xml_next_alike(link)) {
        LinkNode *node = map_get_text(&reader->links, xml_attribute(link, "name"));
        if (base && !node->parent) {
            urdf_fail(reader, link, "no joint connects the links \"%s\" and \"%s\"",
                      xml_attribute(base->link, "name"), xml_attribute(link, "name"));
            return NULL;
        }
        base = node->parent ? base : node;
    }
    if (!base) {
        urdf_fail(reader, robot,
                  reader->links.count ? "the joints form a loop, but a robot must be a tree"
                                      : "the robot has no links");
    }
    return base;
}

// Depth first, with children in the order of their joints in the file.
static bool order_links(UrdfReader *reader, const XmlElement *robot, Arena *arena, LinkList *order) {
    bool ok = true;
    for (const XmlElement *link = xml_child(robot, "link"); link && ok; link = xml_next_alike(link)) {
        LinkNode *node = arena_allocate(arena, 1, sizeof *node);
        node->link = link;
        ok = add_name(reader, &reader->links, link, node);
    }
    for (const XmlElement *joint = xml_child(robot, "joint"); joint && ok; joint = xml_next_alike(joint)) {
        ok = connect(reader, joint);
    }
    LinkNode *node = ok ? find_base(reader, robot) : NULL;
    if (!node) {
        return false;
    }
    while (node) {
        ARRAY_PUSH(order, node);
        LinkNode *child = node->first_child;
        while (!child && node && !node->next) {
            node = node->parent;
        }
        node = child ? child : node ? node->next : NULL;
    }
    return order->count == reader->links.count ||
           urdf_fail(reader, robot, "some joints form a loop, but a robot must be a tree");
}

// A floating joint from an empty root is how some files say that the base is free, as it is by default.
static size_t first_real_link(UrdfReader *reader, const LinkList *order) {
    const LinkNode *root = order->items[0];
    LinkNode *child = root->first_child;
    const char *type = child ? xml_attribute(child->joint, "type") : NULL;
    if (!type || !text_equal(type, "floating") || child->next || root->link->first_child) {
        return 0;
    }
    Pose origin;
    if (urdf_origin(reader, child->joint, &origin) &&
        (!vec3_is_zero(origin.position) || fabsf(origin.rotation.w) != 1)) {
        urdf_warn(reader, child->joint,
                  "the <origin> of a floating base is ignored: give the robot a \"position\"");
    }
    child->joint = NULL;
    return 1;
}

// Bullet's own extension.
static bool read_contact(UrdfReader *reader, const XmlElement *link, json_t *object) {
    const XmlElement *contact = xml_child(link, "contact");
    double friction = -1;
    double stiffness = 0;
    double damping = 0;
    urdf_warn_of_others(reader, contact, " lateral_friction stiffness damping ");
    if (!urdf_numbers(reader, xml_child(contact, "lateral_friction"), "value", &friction, 1) ||
        !urdf_numbers(reader, xml_child(contact, "stiffness"), "value", &stiffness, 1) ||
        !urdf_numbers(reader, xml_child(contact, "damping"), "value", &damping, 1)) {
        return false;
    }
    if (friction >= 0) {
        json_put_number(object, "friction", friction);
    }
    if ((float)stiffness > 0 && stiffness < RIGID_STIFFNESS && json_has(object, "shape")) {
        json_object_set_new(object, "contact",
                            json_pack("{s:o, s:o}", "stiffness", json_rounded(stiffness), "damping",
                                      json_rounded(CLAMP(damping, 0, RIGID_STIFFNESS))));
    }
    return true;
}

static bool read_link(UrdfReader *reader, const LinkNode *node, json_t *links) {
    urdf_warn_of_others(reader, node->link, " inertial visual collision contact ");
    return (!node->joint || urdf_read_joint(reader, node->joint, links, node->object)) &&
           urdf_read_inertial(reader, node->link, node->object) &&
           urdf_read_collisions(reader, node->link, node->object) &&
           urdf_read_visuals(reader, node->link, node->object) &&
           read_contact(reader, node->link, node->object);
}

// An empty link that only marks a frame is no flaw, unless a joint has nothing else to move.
static void warn_of_massless(UrdfReader *reader, const LinkList *order) {
    for (size_t i = order->count; i-- > 0;) {
        LinkNode *node = order->items[i];
        node->carries_mass |= json_has(node->object, "mass");
        if (node->parent) {
            node->parent->carries_mass |= node->carries_mass;
        }
    }
    Buffer names = {0};
    for (size_t i = 0; i < order->count; i++) {
        const LinkNode *node = order->items[i];
        bool has_form = xml_child(node->link, "visual") || xml_child(node->link, "collision");
        const json_t *joint = json_object_get(node->object, "joint");
        bool is_moved = json_is_array(joint) || json_has(joint, "axis");
        if (!json_object_get(node->object, "mass") && (has_form || (is_moved && !node->carries_mass))) {
            buffer_printf(&names, "%s%s", names.size ? ", " : "", xml_attribute(node->link, "name"));
        }
    }
    if (names.size > 0) {
        text_list_add_once(reader->loader->warnings, "%s: these links have no mass: %s", reader->name,
                           names.data);
    }
    buffer_free(&names);
}

static json_t *read_robot(UrdfReader *reader, const XmlElement *robot, Arena *arena) {
    LinkList order = {0};
    json_t *links = json_array();
    bool ok = survey(reader, robot, arena) && order_links(reader, robot, arena, &order);
    for (size_t i = ok ? first_real_link(reader, &order) : 0; i < order.count && ok; i++) {
        LinkNode *node = order.items[i];
        node->object = json_pack("{s:s}", "name", xml_attribute(node->link, "name"));
        ok = read_link(reader, node, links);
        json_array_append_new(links, node->object);
    }
    if (ok) {
        warn_of_massless(reader, &order);
    } else {
        json_decref(links);
    }
    ARRAY_FREE(&order);
    return ok ? links : NULL;
}

json_t *urdf_import(AssetLoader *loader, const XmlElement *robot, const json_t *packages, Error *error) {
    UrdfReader reader = {.loader = loader,
                         .name = robot->file,
                         .scene_file = loader->naming_file,
                         .packages = packages,
                         .error = error};
    Arena arena = {0};
    loader->naming_file = NULL;
    json_t *links = read_robot(&reader, robot, &arena);
    loader->naming_file = reader.scene_file;
    map_free(&reader.links);
    map_free(&reader.joints);
    map_free(&reader.materials);
    arena_free(&arena);
    return links;
}

static void keep_triangles(json_t *shape) {
    const json_t *children = json_object_get(shape, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        keep_triangles(json_object_get(json_array_get(children, i), "shape"));
    }
    if (text_equal(json_member_text(shape, "type"), "mesh") && !json_has(shape, "decompose")) {
        json_object_set_new(shape, "decompose", json_false());
    }
}

// Such a base is fixed unless the robot says otherwise.
static bool base_has_no_mass(const json_t *links) {
    const json_t *base = json_array_get(links, 0);
    bool may_have_mass = json_has(base, "mass");
    for (size_t i = 1; i < json_array_size(links); i++) {
        const json_t *link = json_array_get(links, i);
        may_have_mass |= text_equal(json_member_text(link, "parent"), json_member_text(base, "name")) &&
                         text_equal(json_member_text(json_object_get(link, "joint"), "type"), "fixed");
    }
    return !may_have_mass;
}

void urdf_keep_base_triangles(json_t *links, const json_t *fixed) {
    if (fixed ? json_is_true(fixed) : base_has_no_mass(links)) {
        keep_triangles(json_object_get(json_array_get(links, 0), "shape"));
    }
}
