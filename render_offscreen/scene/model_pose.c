#include "render_offscreen/scene/model_pose.h"

#include "base/text.h"
#include "sim/features/animation/animation_data.h"

static float loop_time(const Clip *clip, double time) {
    return clip->duration > 0 ? (float)(time - floor(time / clip->duration) * clip->duration) : 0;
}

static size_t list_samples(const Snapshot *snapshot, const ModelTree *tree, List playing,
                           ClipSample *samples) {
    double since_tick = (double)snapshot->tick_fraction / snapshot->scene->settings.rate;
    size_t count = 0;
    for (const Clip *clip = tree->clips; clip < tree->clips + tree->clip_count && playing.count > 0; clip++) {
        Hash name = animation_name_hash(clip->name);
        for (size_t i = 0; i < playing.count && count < MOST_CLIPS_A_BODY; i++) {
            const PlayingClip *layer = (const PlayingClip *)playing.items + i;
            double time = layer->time + layer->speed * since_tick;
            if (layer->name == name) {
                samples[count++] =
                    (ClipSample){clip, layer->loops ? loop_time(clip, time) : (float)time, layer->weight};
            }
        }
    }
    return count;
}

// Backward, so that of two clips that move one thing the first wins.
static void play_own_clips(const Snapshot *snapshot, const char *pattern, TreePose *pose) {
    double time = ((double)snapshot->tick + snapshot->tick_fraction) / snapshot->scene->settings.rate;
    for (uint32_t i = pose->tree->clip_count; i-- > 0;) {
        const Clip *clip = &pose->tree->clips[i];
        if (text_matches(clip->name, pattern)) {
            tree_pose_apply(pose, clip, loop_time(clip, time));
        }
    }
}

// A bone's transform in the model's frame is M^-1 L O B^-1 M R. M places the model, B is the pose of its
// body, L the leader's, O the offset, and R the bone at rest.
static Affine follow_leader(const ShownModel *shown, const PinnedBone *bone, Pose leader,
                            const Affine *rest) {
    Affine shift =
        affine_from_pose(pose_compose(pose_compose(leader, bone->offset), pose_invert(shown->state->pose)));
    Affine at_rest = affine_compose(&shown->transform, rest);
    Affine shifted = affine_compose(&shift, &at_rest);
    Affine to_model = affine_invert(&shown->transform);
    return affine_compose(&to_model, &shifted);
}

static void compose_with_bones(const Snapshot *snapshot, const ShownModel *shown, List bones,
                               TreePose *pose) {
    const ModelTree *tree = pose->tree;
    const Affine **pinned = NEW_ARRAY(const Affine *, tree->node_count);
    Affine *transforms = NEW_ARRAY(Affine, bones.count);
    for (uint32_t node = 0; node < tree->node_count && bones.count > 0; node++) {
        Hash name = animation_name_hash(tree->node_names[node]);
        for (size_t i = 0; i < bones.count; i++) {
            const PinnedBone *bone = (const PinnedBone *)bones.items + i;
            const BodyState *leader =
                bone->name == name ? body_table_find(&snapshot->bodies, bone->leader) : NULL;
            if (leader) {
                transforms[i] = follow_leader(shown, bone, leader->pose, &tree->rest_transforms[node]);
                pinned[node] = &transforms[i];
            }
        }
    }
    tree_pose_compose(pose, pinned);
    free(transforms);
    free(pinned);
}

bool model_pose_find(const Snapshot *snapshot, const ShownModel *shown, TreePose *pose) {
    const ModelTree *tree = shown->model->tree;
    if (!tree) {
        return false;
    }
    uint32_t body = shown->state ? shown->state->body->id : 0;
    ClipSample samples[MOST_CLIPS_A_BODY];
    size_t count =
        list_samples(snapshot, tree, snapshot_find_animation(snapshot, &playing_clip_type, body), samples);
    List bones = body ? snapshot_find_animation(snapshot, &pinned_bone_type, body) : (List){0};
    if (count == 0 && bones.count == 0 && !shown->clip) {
        return false;
    }
    *pose = tree_pose_create(tree);
    if (count == 0 && shown->clip) {
        play_own_clips(snapshot, shown->clip, pose);
    }
    tree_pose_blend(pose, samples, count);
    compose_with_bones(snapshot, shown, bones, pose);
    return true;
}
