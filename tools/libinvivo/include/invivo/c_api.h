/* libinvivo, for C and for other languages. Options and events are JSON in
   UTF-8, with the members of options.h and results.h in snake_case. Later
   releases only add keys, events and operations. */
#ifndef INVIVO_C_API_H
#define INVIVO_C_API_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct InvivoJob InvivoJob;

/* Such as "0.1.0". */
const char *invivoVersion(void);

/* Starts a function of api.h, such as "open_image" or "fuzz", and returns at
   once. Null only for want of memory: any other error comes as an event. */
InvivoJob *invivoStart(const char *operation, const char *options);

/* The next event, as {"event": NAME, "value": VALUE}. "progress", "finding",
   "note" and "captured" are followed by one "done" with the result, or one
   "error" with a message, which later calls return again. Null if none comes in
   time; a negative time has no end. The text lasts until the job's next call of
   this or of invivoFree. For one thread at a time. */
const char *invivoNext(InvivoJob *job, int milliseconds);

/* For an event loop: it is readable when invivoNext has an event. */
int invivoDescriptor(const InvivoJob *job);

/* Asks the job to end soon, with its last event. Safe on any thread and in a
   signal handler. */
void invivoCancel(const InvivoJob *job);

/* Cancels the job, and waits until none of its processes is left. Takes null.
 */
void invivoFree(InvivoJob *job);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
