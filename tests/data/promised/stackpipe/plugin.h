/* The interface between stackpipe and a native plugin. It is C99; plugin.hpp wraps it for C++.
 *
 * Compatibility. A plugin works unchanged in every later stackpipe. Structs that start with `size` grow only
 * at their end, and the others never change. SP_INTERFACE rises with each addition, and a plugin that was
 * built for a higher one than the program's is refused.
 *
 * Threads. An instance is called by one thread at a time, though not always by the same one. Instances may
 * run at the same time, so what they share must be constant or locked. Call an sp_host only from within the
 * callback that was given it.
 *
 * Lifetimes. What stackpipe hands over lasts until the callback returns, and what the plugin hands over is
 * copied before the call returns. Only declarations must stay for good. An id is valid in the instance that
 * got it, for as long as that lives.
 *
 * Errors. Call `fail` and return. No host function throws or jumps: after a mistake it does nothing and
 * returns 0, and the run ends with the first error once the callback has returned.
 */
#ifndef STACKPIPE_PLUGIN_H
#define STACKPIPE_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): these are C's ways.

#define SP_INTERFACE 1

/* Any bytes. No NUL need follow them. */
typedef struct sp_text {
  const char* data;
  size_t size;
} sp_text;

/* Stands for a frame, a thread or a set of labels. 0 is no frame, the nameless thread, and no labels. */
typedef uint32_t sp_id;

/* An exact amount of a metric. */
typedef struct sp_amount {
  uint64_t whole;
  uint32_t billionths;
} sp_amount;

enum { SP_FRAME_KERNEL = 1, SP_FRAME_JIT = 2, SP_FRAME_INLINED = 4, SP_FRAME_UNFINISHED = 8 };

typedef struct sp_frame {
  sp_text name;
  sp_text module;
  sp_text file;
  uint32_t line;
  uint32_t flags;
} sp_frame;

#define SP_UNKNOWN INT64_MIN

typedef struct sp_thread {
  sp_text name;
  int64_t pid; /* Or SP_UNKNOWN. */
  int64_t tid; /* Or SP_UNKNOWN, and then the name tells threads apart. */
} sp_thread;

typedef struct sp_label {
  sp_text key;
  sp_text value;
} sp_label;

typedef struct sp_sample {
  const sp_id* frames; /* Outermost first. */
  size_t depth;
  /* One for each metric; the first is how many samples this stands for. Those left out are 0, but a reader's
   * sample without any counts once. */
  const sp_amount* values;
  size_t value_count;
  int64_t time;   /* Nanoseconds; 0 for input without a clock. */
  int64_t period; /* How long a sample lasts, in nanoseconds. From a reader, 0 means the usual one. */
  sp_id thread;
  sp_id labels;
} sp_sample;

typedef struct sp_host sp_host;

/* What stackpipe does for one instance. A `const char*` ends in a NUL. */
struct sp_host {
  size_t size;

  /* For any callback. */
  void (*fail)(sp_host*, const char* cause);
  /* As `fail`, for a mistake in the pipeline. It points at the option, or at the entry for NULL. */
  void (*reject)(sp_host*, const char* option, const char* cause);
  void (*warn)(sp_host*, const char* text);
  /* An option's value, or one of a list; NULL if there is none. Flags are "true" or "false", numbers plain.
   */
  const char* (*option)(sp_host*, const char* name, size_t index);
  /* Reads a number such as 12, 0.5 or 1e6. Returns 0 if it is none, or negative, or too large. */
  int (*parse_amount)(sp_host*, sp_text text, sp_amount* amount);

  /* For a reader's `open`. */
  sp_text (*head)(sp_host*); /* The input's first MiB or so. `read` gets it again. */
  /* Adds a metric after `samples`. The first that is added is the default. The unit may be NULL. */
  void (*add_metric)(sp_host*, const char* name, const char* unit);
  void (*set_period)(sp_host*, int64_t nanoseconds);
  /* Promises that pieces of the input can be read apart and in any order, by several instances. That brings
   * parallel reading and checkpoints. */
  void (*allow_splitting)(sp_host*);

  /* For readers and filters. Equal things get equal ids. */
  sp_id (*intern_frame)(sp_host*, const sp_frame*);
  /* For readers. */
  sp_id (*intern_thread)(sp_host*, const sp_thread*);
  sp_id (*intern_labels)(sp_host*, const sp_label*, size_t count);

  /* For a reader's `read` and `finish`. */
  void (*add_samples)(sp_host*, const sp_sample*, size_t count);
  /* Counts one of the latest lines as malformed, unless it is blank or a `#` comment. For a reader of bytes,
   * it counts a record, and the index is not used. */
  void (*skip)(sp_host*, size_t index, const char* cause);
  /* Counts valid records that are not wanted. The summary says "left out 3 records <which>". */
  void (*leave_out)(sp_host*, uint64_t count, const char* which);

  /* For filters and writers. */
  void (*frame)(sp_host*, sp_id, sp_frame*);
  void (*thread)(sp_host*, sp_id, sp_thread*);
  int (*label)(sp_host*, sp_id, size_t index, sp_label*);              /* 0 past the last. */
  int (*metric)(sp_host*, size_t index, sp_text* name, sp_text* unit); /* 0 past the last. */

  /* For a filter's `take`, about one of its samples. The others pass on unchanged. */
  void (*restack)(sp_host*, size_t index, const sp_id* frames, size_t depth);
  void (*drop)(sp_host*, size_t index);

  /* For writers. */
  size_t (*shown_metric)(sp_host*); /* The index of the one that the user chose, else of the default. */
  void (*write)(sp_host*, sp_text bytes);
};

enum { SP_TEXT, SP_TEXTS, SP_FLAG, SP_INTEGER, SP_NUMBER, SP_CHOICE };

typedef struct sp_option {
  size_t size;
  const char* name;
  uint32_t type;
  uint32_t is_required;
  const char* fallback; /* The default as it would be written, or NULL. */
  const char* help;
  const char* choices; /* For SP_CHOICE, with spaces between them. */
  double least; /* The range of a number. HUGE_VAL is no upper end, and so is 0 unless this is negative. */
  double most;
} sp_option;

enum { SP_READER = 1, SP_FILTER, SP_WRITER };

enum {
  /* Readers. Without either of the first two, the order of samples means nothing. */
  SP_IN_ORDER = 1,     /* Samples are in time order, and have no times. */
  SP_HAS_TIMES = 2,    /* Each has its time. They may come in any order. */
  SP_READS_BYTES = 4,  /* `read` gets blocks of bytes, cut anywhere, in place of lines. */
  SP_NOT_SAMPLED = 8,  /* Records are all there was, or sums, so reports give no sampling error. */
  SP_NO_COMMENTS = 16, /* A line that starts with `#` is malformed like any other, if it is skipped. */
  /* Filters and writers get all samples in time order and with their labels. These two are faster. */
  SP_ANY_ORDER = 256, /* Only sums matter: samples may come merged, without times, and in no fixed order. */
  SP_NO_LABELS = 512
};

/* How much an input looks like a reader's format. Almost any text is "likely" folded stacks. */
enum { SP_UNLIKE, SP_POSSIBLE, SP_LIKELY, SP_CERTAIN };

/* A reader needs `read`, and a filter or writer `take`. Any other callback may be NULL. */
typedef struct sp_component {
  size_t size;
  uint32_t kind;
  uint32_t flags;
  const char* name;    /* Lower-case letters, digits and underscores, as for options. */
  const char* summary; /* One line. */
  const char* example; /* An entry as it would stand in a pipeline; the bare name for NULL. */
  const char* endings; /* Of a writer: those that make `convert -o` pick it, such as ".dot .gv". */
  sp_text sample;      /* Of a reader: a short input, for `explain` and `plugin check`. */
  const sp_option* options;
  size_t option_count;

  /* Rejects options that do not go together, before any input is read. */
  void (*check)(sp_host*);
  /* Rates the start of an input, for the reader `auto`. It has no options. */
  int (*sniff)(sp_host*, sp_text head);

  /* Makes an instance. A reader has one for each input; one that allows splitting has several, which must all
   * come to the same conclusions. `close` is called for each, after an error too. */
  void* (*open)(sp_host*);
  void (*close)(void* instance);

  /* Lines are unpacked, in UTF-8 or as their bytes are, and without their ends and trailing blanks. */
  void (*read)(sp_host*, void* instance, const sp_text* lines, size_t count);
  /* For a split format whose records span lines. `text` is whole lines with their ends, and starts at a
   * record. Returns the offset of a late line that starts a record, or 0 to be shown more. */
  size_t (*cut)(sp_host*, void* instance, sp_text text);

  /* If it is set, it sees every sample before `take` gets the first. */
  void (*survey)(sp_host*, void* instance, const sp_sample*, size_t count);
  void (*take)(sp_host*, void* instance, const sp_sample*, size_t count);

  /* After the last line or sample. A reader that allows splitting gets it after each piece. */
  void (*finish)(sp_host*, void* instance);
} sp_component;

typedef struct sp_plugin {
  size_t size;
  uint32_t interface_version; /* SP_INTERFACE */
  const char* name;
  const char* version; /* Change it when results change: a checkpoint of another version is refused. */
  const sp_component* components;
  size_t component_count;
} sp_plugin;

/* The one symbol that a plugin exports. */
__attribute__((visibility("default"))) const sp_plugin* stackpipe_plugin(void);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#endif
