#include "job.h"
#include "word.h"

int runJob(struct Job *job) {
  const int words = copyWord(job->text, job->count);
  job->onDone(words);
  return words;
}
