#include "server/frames/video.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/semaphore.h"
#include "base/text.h"
#include "base/thread.h"
#include "http/reply.h"
#include "http/stream.h"
#include "server/frames/world_frame.h"

// How long to wait when every viewer is behind, or the render queue is full.
static const double retry_seconds = 0.05;
// Chromium shows a frame only once the next has begun, so the last one before a lull is sent twice.
static const double repeat_seconds = 0.1;

// What the world last told of itself.
typedef struct WorldNews {
    uint64_t version;
    int64_t run, tick;
    double tick_arrived;   // clock_seconds
    double ticks_a_second; // 0 if it is paused or runs flat out
    double rate;
    bool closed;
} WorldNews;

typedef struct Viewer {
    HttpStream *stream;
    double repeat_time; // when to send its last frame again, or infinity
} Viewer;

typedef struct VideoChannel {
    Videos *videos;
    HostedWorld *world;
    VideoSettings settings;
    Hash key; // 0 for a playback, which is one viewer's own
    ARRAY(Viewer) viewers;
    Cancel cancel; // set once the last viewer has left

    // The world's thread leaves news here, under a lock that no thread of lower priority ever holds.
    pthread_mutex_t inbox_lock;
    WorldNews inbox;
    bool has_unread_news;

    WorldNews news;
    bool is_stale;    // the world has changed since the last frame began
    bool is_past_end; // of a playback, whose next frame is then its run's last tick
    bool is_drawing, has_ended;
    double started, next_frame_time;
    EncodedFrame latest; // for newcomers; it has no bytes at first
} VideoChannel;

struct Videos {
    FrameService *service;
    sem_t changed;
    pthread_mutex_t lock; // guards the rest, and every channel but for its inbox
    pthread_t thread;
    bool started, stopping;
    ARRAY(VideoChannel *) channels;
};

static Metric viewer_count = {"orrery_video_viewers", "Open video streams", .kind = METRIC_GAUGE};

static bool is_playback(const VideoSettings *settings) {
    return settings->parameters.has_tick || settings->parameters.run;
}

// A world that ticks more slowly than frames come is shown between its last two ticks.
static bool is_between_ticks(const VideoChannel *channel, double now, double *tick) {
    const WorldNews *news = &channel->news;
    double fraction = (now - news->tick_arrived) * news->ticks_a_second;
    *tick = (double)news->tick - 1 + MIN(round(fraction * 1024) / 1024, 1);
    return news->ticks_a_second > 0 && news->ticks_a_second < channel->settings.fps && news->tick > 0;
}

static void note_status(VideoChannel *channel, const WorldStatus *status, const Snapshot *snapshot) {
    WorldNews *news = &channel->inbox;
    if (status->version < news->version) {
        return;
    }
    if (status->tick != news->tick) {
        news->tick_arrived = clock_seconds();
    }
    news->version = status->version;
    news->run = status->run;
    news->tick = status->tick;
    news->rate = snapshot->scene->settings.rate;
    news->ticks_a_second = status->running ? status->speed * news->rate : 0;
    news->closed = status->closed;
    if (!channel->has_unread_news || status->closed) {
        channel->has_unread_news = true;
        sem_post(&channel->videos->changed);
    }
}

static void on_world_change(const WorldStatus *status, const Snapshot *snapshot, void *context) {
    VideoChannel *channel = context;
    pthread_mutex_lock(&channel->inbox_lock);
    note_status(channel, status, snapshot);
    pthread_mutex_unlock(&channel->inbox_lock);
}

// News stays unread until a frame can start, so that a fast world does not wake this thread at every tick.
static void read_news(VideoChannel *channel, double now) {
    pthread_mutex_lock(&channel->inbox_lock);
    channel->news = channel->inbox;
    channel->is_stale |= channel->has_unread_news;
    channel->has_unread_news &= now < channel->next_frame_time;
    pthread_mutex_unlock(&channel->inbox_lock);
}

static void send_frame(Viewer *viewer, const EncodedFrame *frame) {
    char headers[160];
    snprintf(headers, sizeof headers, "Content-Type: image/jpeg\r\nOrrery-Run: %d\r\nOrrery-Tick: %.15g\r\n",
             frame->run, frame->tick);
    http_stream_send_part(viewer->stream, headers, frame->bytes);
    viewer->repeat_time = clock_seconds() + repeat_seconds;
}

static void end_channel(VideoChannel *channel) {
    channel->has_ended = true;
    for (size_t i = 0; i < channel->viewers.count; i++) {
        http_stream_end(channel->viewers.items[i].stream);
    }
}

static void on_failure(VideoChannel *channel, const Error *error) {
    if (error->kind == ERROR_BUSY) {
        channel->is_stale = true;
        channel->next_frame_time = clock_seconds() + retry_seconds;
    } else if (error->kind == ERROR_NOT_FOUND) {
        // A playback has passed its end. A live view waits for its body to come back.
        channel->is_past_end = is_playback(&channel->settings);
    } else {
        if (error->kind != ERROR_CANCELLED && !channel->videos->stopping) {
            log_warning("a video of world \"%s\" ends: %s", hosted_world_name(channel->world),
                        error->message);
        }
        end_channel(channel);
    }
}

static void on_frame(const EncodedFrame *frame, const Error *error, void *context) {
    VideoChannel *channel = context;
    Videos *videos = channel->videos;
    pthread_mutex_lock(&videos->lock);
    bool is_last = channel->is_past_end;
    if (!frame) {
        on_failure(channel, error);
    } else if (frame->bytes != channel->latest.bytes) {
        shared_bytes_release(channel->latest.bytes);
        channel->latest = *frame;
        shared_bytes_retain(frame->bytes);
        for (size_t i = 0; i < channel->viewers.count; i++) {
            send_frame(&channel->viewers.items[i], frame);
        }
    }
    if (is_last && !channel->has_ended) {
        end_channel(channel);
    }
    channel->is_drawing = false;
    sem_post(&videos->changed);
    pthread_mutex_unlock(&videos->lock);
}

static FrameOrder plan_frame(VideoChannel *channel, double now) {
    FrameOrder order = {FRAME_JPEG, channel->settings.parameters, .cancel = &channel->cancel,
                        .ghost_is_optional = true};
    FrameParameters *parameters = &order.parameters;
    double tick;
    if (channel->is_past_end) {
        parameters->has_tick = false;
    } else if (is_playback(&channel->settings)) {
        channel->started = channel->latest.bytes ? channel->started : now;
        parameters->has_tick = true;
        parameters->tick +=
            round((now - channel->started) * channel->settings.speed * channel->news.rate * 1024) / 1024;
    } else if (is_between_ticks(channel, now, &tick)) {
        parameters->has_tick = true;
        parameters->tick = tick;
        parameters->run = (int)channel->news.run;
        channel->is_stale = tick < (double)channel->news.tick;
    } else {
        channel->is_stale = false;
    }
    return order;
}

// The lock is let go meanwhile, since the answer may come at once.
static void start_frame(VideoChannel *channel, double now) {
    Videos *videos = channel->videos;
    FrameOrder order = plan_frame(channel, now);
    double interval = 1 / channel->settings.fps;
    channel->next_frame_time = MAX(channel->next_frame_time + interval, now + interval / 2);
    channel->is_drawing = true;
    pthread_mutex_unlock(&videos->lock);
    world_frame_order(videos->service, channel->world, &order, on_frame, channel);
    pthread_mutex_lock(&videos->lock);
}

static void free_channel(VideoChannel *channel) {
    hosted_world_unsubscribe(channel->world, channel);
    hosted_world_release(channel->world);
    shared_bytes_release(channel->latest.bytes);
    pthread_mutex_destroy(&channel->inbox_lock);
    ARRAY_FREE(&channel->viewers);
    free(channel);
}

static void retire_channel(Videos *videos, size_t index) {
    VideoChannel *channel = videos->channels.items[index];
    videos->channels.items[index] = videos->channels.items[--videos->channels.count];
    pthread_mutex_unlock(&videos->lock);
    free_channel(channel);
    pthread_mutex_lock(&videos->lock);
}

static bool has_ready_viewer(const VideoChannel *channel) {
    for (size_t i = 0; i < channel->viewers.count; i++) {
        if (!http_stream_is_behind(channel->viewers.items[i].stream)) {
            return true;
        }
    }
    return false;
}

// Returns when the next repeat is due.
static double repeat_last_frame(VideoChannel *channel, double now) {
    double next_time = INFINITY;
    for (size_t i = 0; i < channel->viewers.count; i++) {
        Viewer *viewer = &channel->viewers.items[i];
        if (now >= viewer->repeat_time && http_stream_is_behind(viewer->stream)) {
            viewer->repeat_time = now + 10 * repeat_seconds;
        } else if (now >= viewer->repeat_time) {
            send_frame(viewer, &channel->latest);
            viewer->repeat_time = INFINITY;
        }
        next_time = MIN(next_time, viewer->repeat_time);
    }
    return next_time;
}

// Does one thing that is due and returns 0, or returns when the next will be.
static double tend_channels(Videos *videos) {
    double now = clock_seconds();
    double next_time = INFINITY;
    for (size_t i = 0; i < videos->channels.count; i++) {
        VideoChannel *channel = videos->channels.items[i];
        if (channel->is_drawing) {
            continue;
        }
        if (channel->viewers.count == 0) {
            retire_channel(videos, i);
            return 0;
        }
        read_news(channel, now);
        if (channel->news.closed && !channel->has_ended) {
            end_channel(channel);
        }
        if (channel->has_ended) {
            continue;
        }
        if (!channel->is_stale) {
            next_time = fmin(next_time, repeat_last_frame(channel, now));
            continue;
        }
        if (now >= channel->next_frame_time) {
            if (has_ready_viewer(channel)) {
                start_frame(channel, now);
                return 0;
            }
            channel->next_frame_time = now + retry_seconds;
        }
        next_time = MIN(next_time, channel->next_frame_time);
    }
    return next_time;
}

static void *run(void *context) {
    Videos *videos = context;
    pthread_mutex_lock(&videos->lock);
    while (!videos->stopping) {
        double next_time = tend_channels(videos);
        pthread_mutex_unlock(&videos->lock);
        if (isinf(next_time)) {
            semaphore_wait(&videos->changed);
        } else if (next_time > 0) {
            struct timespec deadline = {(time_t)next_time, (long)(fmod(next_time, 1) * 1e9)};
            sem_clockwait(&videos->changed, CLOCK_MONOTONIC, &deadline);
        }
        pthread_mutex_lock(&videos->lock);
    }
    pthread_mutex_unlock(&videos->lock);
    return NULL;
}

Videos *videos_create(FrameService *service) {
    Videos *videos = NEW(Videos);
    videos->service = service;
    pthread_mutex_init(&videos->lock, NULL);
    sem_init(&videos->changed, 0, 0);
    return videos;
}

void videos_stop(Videos *videos) {
    pthread_mutex_lock(&videos->lock);
    bool is_running = videos->started && !videos->stopping;
    videos->stopping = true;
    sem_post(&videos->changed);
    pthread_mutex_unlock(&videos->lock);
    if (is_running) {
        pthread_join(videos->thread, NULL);
    }
}

void videos_destroy(Videos *videos) {
    for (size_t i = 0; i < videos->channels.count; i++) {
        free_channel(videos->channels.items[i]);
    }
    ARRAY_FREE(&videos->channels);
    sem_destroy(&videos->changed);
    pthread_mutex_destroy(&videos->lock);
    free(videos);
}

static void on_viewer_closed(HttpStream *stream, void *context) {
    VideoChannel *channel = context;
    Videos *videos = channel->videos;
    pthread_mutex_lock(&videos->lock);
    for (size_t i = 0; i < channel->viewers.count; i++) {
        if (channel->viewers.items[i].stream == stream) {
            channel->viewers.items[i] = channel->viewers.items[--channel->viewers.count];
        }
    }
    if (channel->viewers.count == 0) {
        cancel_request(&channel->cancel);
        sem_post(&videos->changed);
    }
    pthread_mutex_unlock(&videos->lock);
    metric_add(&viewer_count, -1);
}

// Only the HTTP thread adds and removes viewers, so a channel that has one stays until its handler returns.
static VideoChannel *find_channel(Videos *videos, const HostedWorld *world, Hash key) {
    VideoChannel *found = NULL;
    pthread_mutex_lock(&videos->lock);
    for (size_t i = 0; key && i < videos->channels.count; i++) {
        VideoChannel *channel = videos->channels.items[i];
        if (channel->world == world && channel->key == key && channel->viewers.count > 0 &&
            !channel->has_ended) {
            found = channel;
        }
    }
    pthread_mutex_unlock(&videos->lock);
    return found;
}

static VideoChannel *create_channel(Videos *videos, HostedWorld *world, const VideoSettings *settings,
                                    Hash key) {
    VideoChannel *channel = NEW(VideoChannel);
    *channel = (VideoChannel){videos, hosted_world_retain(world), *settings, .key = key};
    pthread_mutex_init(&channel->inbox_lock, NULL);
    hosted_world_subscribe(world, on_world_change, channel);
    WorldStatus status;
    const Snapshot *snapshot = hosted_world_latest(world, &status);
    on_world_change(&status, snapshot, channel);
    snapshot_release(snapshot);
    if (is_playback(settings) && !settings->parameters.run) {
        channel->settings.parameters.run = (int)status.run; // so that a reset does not switch it
    }
    return channel;
}

static Hash channel_key(const VideoSettings *settings) {
    Hash key = hash_u64(frame_parameters_hash(&settings->parameters), (uint64_t)settings->parameters.ghost);
    return is_playback(settings) ? 0 : hash_bytes(key, &settings->fps, sizeof settings->fps);
}

bool videos_are_showing(Videos *videos, const HostedWorld *world, const VideoSettings *settings) {
    return find_channel(videos, world, channel_key(settings)) != NULL;
}

void videos_add_viewer(Videos *videos, HttpRequest *request, HostedWorld *world,
                       const VideoSettings *settings) {
    Hash key = channel_key(settings);
    VideoChannel *shared = find_channel(videos, world, key);
    VideoChannel *channel = shared ? shared : create_channel(videos, world, settings, key);
    HttpStream *stream = http_reply_stream(request, HTTP_STREAM_PARTS, on_viewer_closed, channel);
    metric_add(&viewer_count, 1);

    pthread_mutex_lock(&videos->lock);
    Viewer viewer = {stream, INFINITY};
    if (!shared) {
        ARRAY_PUSH(&videos->channels, channel);
    }
    if (!videos->started && !videos->stopping) {
        videos->started = thread_start(&videos->thread, "video", run, videos) == 0;
    }
    if (channel->latest.bytes) {
        send_frame(&viewer, &channel->latest);
    }
    ARRAY_PUSH(&channel->viewers, viewer);
    if (channel->has_ended || !videos->started) {
        http_stream_end(stream);
    }
    sem_post(&videos->changed);
    pthread_mutex_unlock(&videos->lock);
}
