// How other threads reach the HTTP thread. It outlives its server for as long as any request does.
#pragma once

#include "http/router.h"

typedef struct Mailbox Mailbox;
typedef ARRAY(HttpRequest *) RequestList;

Mailbox *mailbox_create(Error *error);
// Both accept NULL.
void mailbox_retain(Mailbox *mailbox);
void mailbox_release(Mailbox *mailbox);

// Passes on one reference to a request that needs attention. False if the mailbox is closed.
bool mailbox_post(Mailbox *mailbox, HttpRequest *request);
// Refuses further posts, and wakes the HTTP thread.
void mailbox_close(Mailbox *mailbox);

// Readable when there is something to collect.
int mailbox_descriptor(const Mailbox *mailbox);
// The same question, with no system call.
bool mailbox_needs_attention(Mailbox *mailbox);
// Swaps what was posted with `requests`, which must be empty. False once the mailbox is closed.
bool mailbox_collect(Mailbox *mailbox, RequestList *requests);
