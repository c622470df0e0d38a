#include "http/mailbox.h"

#include <pthread.h>
#include <sys/eventfd.h>
#include <unistd.h>

struct Mailbox {
    RefCount owners;
    int bell;
    pthread_mutex_t lock;
    RequestList posted;
    bool is_closed;
};

Mailbox *mailbox_create(Error *error) {
    int bell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (bell < 0) {
        error_from_errno(error, "cannot start the HTTP server");
        return NULL;
    }
    Mailbox *mailbox = NEW(Mailbox);
    mailbox->bell = bell;
    pthread_mutex_init(&mailbox->lock, NULL);
    return mailbox;
}

void mailbox_retain(Mailbox *mailbox) {
    if (mailbox) {
        refcount_retain(&mailbox->owners);
    }
}

void mailbox_release(Mailbox *mailbox) {
    if (mailbox && refcount_release(&mailbox->owners)) {
        close(mailbox->bell);
        pthread_mutex_destroy(&mailbox->lock);
        ARRAY_FREE(&mailbox->posted);
        free(mailbox);
    }
}

bool mailbox_post(Mailbox *mailbox, HttpRequest *request) {
    // Once posted, the request may be freed at any moment, and its hold on the mailbox with it.
    mailbox_retain(mailbox);
    pthread_mutex_lock(&mailbox->lock);
    bool is_open = !mailbox->is_closed;
    if (is_open) {
        ARRAY_PUSH(&mailbox->posted, request);
    }
    bool is_first = is_open && mailbox->posted.count == 1;
    pthread_mutex_unlock(&mailbox->lock);
    if (is_first) {
        eventfd_write(mailbox->bell, 1);
    }
    mailbox_release(mailbox);
    return is_open;
}

void mailbox_close(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    mailbox->is_closed = true;
    pthread_mutex_unlock(&mailbox->lock);
    eventfd_write(mailbox->bell, 1);
}

int mailbox_descriptor(const Mailbox *mailbox) {
    return mailbox->bell;
}

bool mailbox_needs_attention(Mailbox *mailbox) {
    pthread_mutex_lock(&mailbox->lock);
    bool needs_attention = mailbox->posted.count > 0 || mailbox->is_closed;
    pthread_mutex_unlock(&mailbox->lock);
    return needs_attention;
}

bool mailbox_collect(Mailbox *mailbox, RequestList *requests) {
    eventfd_t rings;
    eventfd_read(mailbox->bell, &rings);

    pthread_mutex_lock(&mailbox->lock);
    RequestList posted = mailbox->posted;
    mailbox->posted = *requests;
    *requests = posted;
    bool is_open = !mailbox->is_closed;
    pthread_mutex_unlock(&mailbox->lock);
    return is_open;
}
